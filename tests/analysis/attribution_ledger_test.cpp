// The bookkeeping: gaps, untraced work, windows, and that everything adds up.

#include <gmock/gmock.h>

#include <limits>
#include <numeric>

#include "attribution_simulation.hpp"

namespace memroof::analysis::attribution::simulation {
namespace {

double sum_of_samples(const Simulation& run) {
  return std::accumulate(run.series.values.begin(), run.series.values.end(), 0.0);
}

TEST(AttributionGaps, AreScaledOverAndNotReadAsIdle) {
  Simulation run;
  const double end_us = add_layers(run, 500);
  run.sample_every(20);
  run.lose_samples(3000, 7000);
  run.lose_samples(12000, 13000);
  const Attribution attribution = run.attribute();
  EXPECT_EQ(attribution.gaps().count, 2);
  EXPECT_EQ(attribution.gaps().time_ns, 5'000'000);
  EXPECT_TRUE(measures(run, attribution, run.launches_of("large"), 0.01));
  EXPECT_TRUE(measures(run, attribution, run.launches_of("small"), 0.03));
  const Estimate large = attribution.estimate({.launches = run.launches_of("large")})[0];
  EXPECT_NEAR(large.coverage, 1 - (5000 / end_us), 0.005);
  EXPECT_NEAR(large.sampled / large.total, large.coverage, 0.005);

  const WindowTotal whole = attribution.window(Simulation::to_ns(0), Simulation::to_ns(end_us))[0];
  EXPECT_NEAR(whole.total, 500 * 120e6, 0.003 * 500 * 120e6);
  EXPECT_NEAR(whole.sampled, sum_of_samples(run), 1e-6 * whole.sampled);
  EXPECT_NEAR(whole.coverage, 1 - (5000 / end_us), 0.001);
}

TEST(AttributionGaps, AKernelThatNoSampleSawIsUnknown) {
  Simulation run;
  run.kernel("seen", 0, 500, 2000);
  run.kernel("lost", 2000, 500, 2000);
  run.sample_every(20);
  run.lose_samples(1500, 3000);
  const Estimate lost = run.attribute().estimate({.launches = run.launches_of("lost")})[0];
  EXPECT_THAT(lost.unknown, testing::HasSubstr("no sample"));
  EXPECT_EQ(lost.coverage, 0);
}

TEST(AttributionGaps, WorkBeforeSamplingBeganLowersCoverageButIsNoGap) {
  Simulation run;
  const double end_us = add_layers(run, 600);
  run.sample_every(20);
  run.lose_samples(-2000, end_us / 2);
  const Attribution attribution = run.attribute();
  EXPECT_EQ(attribution.gaps().count, 0);
  EXPECT_NEAR(attribution.estimate({.launches = run.all_launches()})[0].coverage, 0.5, 0.01);
  EXPECT_TRUE(measures(run, attribution, run.launches_of("large"), 0.01));
}

TEST(AttributionGaps, SmallStepsAreNoGapButASampleWithoutAValueIs) {
  Simulation run;
  run.kernel("copy", 0, 2000, 8000);
  run.sample_every(20);
  run.change_samples([](auto& samples) {
    for (auto& sample : samples) sample.start_ns += 64;
    samples[80].start_ns += 1100;
  });
  EXPECT_EQ(run.attribute().gaps().count, 0);
  EXPECT_EQ(run.attribute().estimate({.launches = run.all_launches()})[0].coverage, 1);

  for (const double impossible : {std::nan(""), -1.0, 1e271}) {
    run.change_samples([&](auto& samples) { samples[100].bytes = impossible; });
    EXPECT_EQ(run.attribute().gaps().count, 1) << impossible;
    EXPECT_TRUE(measures(run, run.attribute(), run.all_launches(), 0.001)) << impossible;
  }
}

TEST(AttributionIdle, AnUntracedBurstIsNotGivenToKernels) {
  Simulation run;
  const double paused_us = add_layers(run, 200);
  run.flow(paused_us + 500, 5000, 15000);
  add_layers(run, 200, paused_us + 5500);
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  const Unattributed unattributed = attribution.unattributed()[0];
  EXPECT_NEAR(unattributed.total, 15e9, 0.05e9);
  EXPECT_NEAR(unattributed.during_work, 15e9, 0.05e9);
  EXPECT_NEAR(unattributed.untraced_during_work, 15e9, 0.05e9);
  EXPECT_TRUE(measures(run, attribution, run.launches_of("large"), 0.01));
}

TEST(AttributionIdle, BackgroundTrafficAndLateWriteBacksAreNoSignOfUntracedWork) {
  Simulation run;
  for (int round = 0; round < 10; ++round) {
    run.flow(run.kernel("fill", 5000.0 * round, 300, 1000), 60, 30);
  }
  run.flow(-1000, 52000, 5);
  run.sample_every(20);
  const Unattributed unattributed = run.attribute().unattributed()[0];
  EXPECT_NEAR(unattributed.total, 305e6, 30e6);
  EXPECT_EQ(unattributed.untraced, 0);
}

TEST(AttributionIdle, ASteadyUntracedNeighbourWidensTheErrorBar) {
  Simulation run;
  for (int round = 0; round < 50; ++round) run.kernel("copy", 507.0 * round, 300, 900);
  run.flow(-1003, 28000, 0.4 * 28000);
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_TRUE(measures(run, attribution, run.all_launches(), 0.15, 0.2));
  EXPECT_GT(attribution.unattributed()[0].untraced_during_work, 0.4e6 * 49 * 200);
}

TEST(AttributionIdle, AKernelIsNotGivenMoreThanThePeakAllows) {
  Simulation run;
  run.kernel("tiny", 100, 2, 0);
  run.flow(0, 190, 500);
  run.sample_every(200);
  const Estimate tiny = run.attribute().estimate({.launches = run.all_launches()})[0];
  EXPECT_LT(tiny.total, 30e6);
  EXPECT_FALSE(tiny.known());
}

TEST(AttributionIdle, MergedIdleSamplesChangeNothing) {
  Simulation run;
  double time_us = add_layers(run, 300) + 100;
  for (int launch = 0; launch < 2000; ++launch) time_us = run.kernel("cached", time_us, 5, 0);
  add_layers(run, 300, time_us + 100);
  run.sample_every(20);
  run.change_samples([](auto& merged) {
    for (const auto& sample : std::exchange(merged, {})) {
      if (!merged.empty() && sample.bytes == 0 && merged.back().bytes == 0) {
        merged.back().end_ns = sample.end_ns;
      } else {
        merged.push_back(sample);
      }
    }
  });
  const Attribution attribution = run.attribute();
  EXPECT_TRUE(measures(run, attribution, run.launches_of("small"), 0.03));
  const Estimate cached = attribution.estimate({.launches = run.launches_of("cached")})[0];
  EXPECT_TRUE(cached.known());
  EXPECT_EQ(cached.total, 0);
  EXPECT_EQ(cached.coverage, 1);
}

// Three streams of unrelated kernels, untraced traffic and a gap.
Simulation messy_run() {
  Simulation run;
  for (std::uint32_t stream = 0; stream < 3; ++stream) {
    for (double time_us = 0; time_us < 10e3; time_us += run.random(0, 60)) {
      const double length_us = run.random(1, 50);
      time_us = run.kernel(std::to_string(static_cast<int>(run.random(0, 4))), time_us, length_us,
                           run.random(0, length_us), {.stream = stream});
    }
  }
  run.flow(9000, 1500, 1000);
  run.sample_every(20);
  run.lose_samples(4000, 4500);
  return run;
}

TEST(AttributionSums, AttributedAndUnattributedMakeUpTheSamples) {
  const Simulation run = messy_run();
  const Attribution attribution = run.attribute();
  EXPECT_NEAR(attribution.estimate({.launches = run.all_launches()})[0].sampled +
                  attribution.unattributed()[0].total,
              sum_of_samples(run), 1e-8 * sum_of_samples(run));
  const auto forever = std::numeric_limits<std::int64_t>::max();
  EXPECT_NEAR(attribution.window(-forever, forever)[0].sampled, sum_of_samples(run), 1);
}

TEST(AttributionSums, ALaunchHasOneShareWhateverSelectsIt) {
  const Simulation run = messy_run();
  const Attribution attribution = run.attribute();
  double sum = 0;
  for (const profile::Id launch : run.all_launches()) {
    sum += attribution.estimate({.launches = {&launch, 1}})[0].total;
  }
  EXPECT_NEAR(attribution.estimate({.launches = run.all_launches()})[0].total, sum, 1);
}

TEST(AttributionSums, AdjoiningWindowsAddUp) {
  const Simulation run = messy_run();
  const Attribution attribution = run.attribute();
  const auto total = [&](double from_us, double to_us) {
    return attribution.window(Simulation::to_ns(from_us), Simulation::to_ns(to_us))[0].total;
  };
  EXPECT_NEAR(total(0, 2345) + total(2345, 4200) + total(4200, 9000), total(0, 9000), 1);
}

TEST(AttributionSums, TheOrderOfTheInputChangesNothing) {
  Simulation run = messy_run();
  const Estimate before = run.attribute().estimate({.launches = run.launches_of("2")})[0];
  std::ranges::reverse(run.profile().launches);
  std::ranges::reverse(run.profile().kernels);
  for (profile::Launch& launch : run.profile().launches) launch.kernel = 3 - launch.kernel;
  const Estimate after = run.attribute().estimate({.launches = run.launches_of("2")})[0];
  EXPECT_NEAR(after.total, before.total, 1e-12 * before.total);
  EXPECT_NEAR(after.error, before.error, 1e-9 * before.error);
}

TEST(AttributionInput, WorkWithoutTimesOrOnAnotherDeviceIsPassedOver) {
  Simulation run;
  run.kernel("here", 0, 500, 2000);
  for (const char* name : {"elsewhere", "untimed", "backwards"}) run.trace(name, 0, 500, 0);
  run.profile().launches[1].device = 1;
  run.profile().devices.resize(2);
  run.profile().launches[2].end_ns = profile::no_time;
  run.profile().launches[3].end_ns -= 1'000'000;
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_TRUE(measures(run, attribution, run.all_launches(), 1e-6));
  EXPECT_FALSE(attribution.estimate({.launches = run.launches_of("elsewhere")})[0].known());
}

TEST(AttributionInput, NoSamplesOrNoWorkIsNoError) {
  Simulation no_samples;
  add_layers(no_samples, 3);
  no_samples.series.counters = {"read"};
  EXPECT_FALSE(no_samples.attribute().estimate({.launches = no_samples.all_launches()})[0].known());
  EXPECT_EQ(no_samples.attribute().gaps().count, 0);

  Simulation no_work;
  no_work.flow(0, 1000, 3000);
  no_work.sample_every(20);
  EXPECT_NEAR(no_work.attribute().unattributed()[0].untraced, 3e9, 1);
}

}  // namespace
}  // namespace memroof::analysis::attribution::simulation
