// Work whose spans overlap: on several streams, within one stream, and across processes.

#include "attribution_simulation.hpp"

namespace memroof::analysis::attribution::simulation {
namespace {

TEST(AttributionOverlap, StreamsThatDriftPastEachOtherAreSeparated) {
  Simulation run;
  for (double time_us = 0; time_us < 50e3; time_us += run.random(0, 40)) {
    time_us = run.kernel("left", time_us, 60, 150, {.stream = 1});
  }
  for (double time_us = 0; time_us < 50e3; time_us += run.random(0, 40)) {
    time_us = run.kernel("right", time_us, 35, 35, {.stream = 2});
  }
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_TRUE(measures(run, attribution, run.launches_of("left"), 0.01));
  EXPECT_TRUE(measures(run, attribution, run.launches_of("right"), 0.02));
}

TEST(AttributionOverlap, KernelsThatAlwaysRunTogetherAreUnknown) {
  Simulation run;
  for (int round = 0; round < 100; ++round) {
    run.kernel("left", 507.0 * round, 400, 1400, {.stream = 1});
    run.kernel("right", 507.0 * round, 400, 200, {.stream = 2});
  }
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_FALSE(attribution.estimate({.launches = run.launches_of("left")})[0].known());
  EXPECT_FALSE(attribution.estimate({.launches = run.launches_of("right")})[0].known());
  EXPECT_TRUE(measures(run, attribution, run.all_launches(), 0.001, 0.02));
}

TEST(AttributionOverlap, ErrorBarsCoverKernelsThatSlowEachOtherDown) {
  Simulation run;
  for (int round = 0; round < 200; ++round) {
    // Each moves 4 MB/us alone. Together, one keeps 3 and the other gets 1.
    const double start_us = 407.0 * round;
    const double both_us = run.random(60, 100);
    run.trace("strong", start_us, 100 + both_us, 400 + (3 * both_us), {.stream = 1});
    run.trace("weak", start_us + 100, both_us + 100, both_us + 400, {.stream = 2});
    run.flow(start_us, 200 + both_us, 4 * (200 + both_us));
  }
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_TRUE(measures(run, attribution, run.launches_of("strong"), 0.2, 0.4));
  EXPECT_TRUE(measures(run, attribution, run.launches_of("weak"), 0.2, 0.4));
  EXPECT_TRUE(measures(run, attribution, run.all_launches(), 0.001, 0.02));
}

TEST(AttributionOverlap, ACopyFromTheHostTakesLittleFromTheKernelsAboveIt) {
  Simulation run;
  const double end_us = add_layers(run, 300);
  profile::Transfer copy;
  copy.start_ns = Simulation::to_ns(0);
  copy.end_ns = Simulation::to_ns(end_us);
  copy.stream = 9;
  copy.direction = Direction::d2h;
  copy.bytes = 600'000'000;
  run.profile().transfers.push_back(copy);
  run.flow(0, end_us, 600);
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_TRUE(measures(run, attribution, run.launches_of("large"), 0.02));
  EXPECT_TRUE(measures(run, attribution, run.launches_of("small"), 0.05));
  const profile::Id id = 0;
  const Estimate estimate = attribution.estimate({.transfers = {&id, 1}})[0];
  EXPECT_NEAR(estimate.total, 600e6, estimate.error);
  EXPECT_LT(estimate.total, 2.2 * 600e6);
}

TEST(AttributionOverlap, AKernelLaunchedEarlyTakesNothingWhileItWaits) {
  Simulation run;
  double time_us = 0;
  for (int round = 0; round < 400; ++round) {
    time_us = run.kernel("producer", time_us, run.random(30, 31), 120);
    const double length_us = run.random(12, 13);
    run.trace("consumer", time_us - 10, 10 + length_us, 30);
    run.flow(time_us, length_us, 30);
    time_us += length_us + 1;
  }
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_TRUE(measures(run, attribution, run.launches_of("producer"), 0.02));
  EXPECT_TRUE(measures(run, attribution, run.launches_of("consumer"), 0.06, 0.25));
}

TEST(AttributionOverlap, APreemptedKernelDoesNotGetTheOtherProcessesTurn) {
  Simulation run;
  constexpr int turns = 20;
  double time_us = 0;
  for (int turn = 0; turn < turns; ++turn) {
    const double start_us = add_layers(run, 50, time_us);
    run.flow(start_us, 10, 40);
    const double resumed_us = add_layers(run, 25, start_us + 150, {.process = 1}) + 150;
    run.flow(resumed_us, 15, 60);
    time_us = resumed_us + 15;
    run.trace("large", start_us, time_us - start_us, 100);
  }
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  for (const profile::Id process : {0, 1}) {
    const auto launches =
        run.launches_where([&](const auto& each) { return each.process == process; });
    EXPECT_TRUE(measures(run, attribution, launches, 0.002, 0.02)) << process;
  }
  EXPECT_EQ(attribution.preemption().launches, turns);
  const auto preempted =
      run.launches_where([](const auto& each) { return each.duration_ns() > 1e6; });
  EXPECT_TRUE(measures(run, attribution, preempted, 0.05, 0.3));
  EXPECT_LE(attribution.running_ns(preempted[0]), 2 * 28e3);
  EXPECT_EQ(attribution.running_ns(0), run.profile().launches[0].duration_ns());
}

TEST(AttributionOverlap, ProcessesThatTrulyRunTogetherAreNotTakenForPreempted) {
  Simulation run;
  for (double time_us = 0; time_us < 40e3; time_us += run.random(0, 300)) {
    time_us = run.kernel("steady", time_us, 500, 250, {.process = 1});
  }
  add_layers(run, 1000);
  run.sample_every(20);
  const Attribution attribution = run.attribute();
  EXPECT_EQ(attribution.preemption().launches, 0);
  EXPECT_TRUE(measures(run, attribution, run.launches_of("steady"), 0.03, 0.3));
}

}  // namespace
}  // namespace memroof::analysis::attribution::simulation
