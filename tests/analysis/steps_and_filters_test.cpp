#include <gmock/gmock.h>

#include "analysis/made_profile.hpp"
#include "harness/user_error.hpp"

namespace memroof::analysis::made {

using testing::HasSubstr;

// Graph launches 1 ms apart, of two kernels 10 us apart. The last two are 100 and 400 us slower.
made::Run graph_launches(int count) {
  made::Run run;
  for (int step = 0; step < count; ++step) {
    const std::int64_t delay = step == count - 1 ? 400 * us : (step == count - 2 ? 100 * us : 0);
    for (const std::int64_t offset : {std::int64_t{0}, 110 * us + delay}) {
      auto& launch =
          run.launch(offset == 0 ? "first" : "second", step * 1000 * us + offset, 100 * us);
      launch.graph = 7;
      launch.correlation = step + 1;
      if (step == 0) run.count(streaming(210 * mb, 0));
    }
  }
  return run;
}

TEST(Steps, EachGraphLaunchIsOne) {
  const auto steps = graph_launches(100).analyse().steps;
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps[0].count, 100);
  EXPECT_EQ(steps[0].median_ns, 210 * us);
  EXPECT_EQ(steps[0].p99_ns, 310 * us);
  EXPECT_EQ(steps[0].idle_ns, (100 * 10 + 500) * us);
  EXPECT_EQ(steps[0].median_gap_ns, 790 * us);
  EXPECT_DOUBLE_EQ(*steps[0].hbm->read_bytes, 100 * 420 * mb);
  EXPECT_EQ(steps[0].steady_count, 99);
  EXPECT_NEAR(*steps[0].steady_hbm->bytes_per_s, 99 * 420 * mb / (99 * 210e-6 + 100e-6), 1e3);
}

TEST(Steps, ALongRunLosesNoneOfItsBytes) {
  constexpr int steps = 300'000;
  EXPECT_DOUBLE_EQ(*graph_launches(steps).analyse().steps.at(0).hbm->read_bytes, steps * 420 * mb);
}

TEST(Steps, AFilterKeepsOrDropsThemWhole) {
  const auto steps = graph_launches(10).analyse({.from_ns = 1050 * us, .to_ns = 5000 * us}).steps;
  EXPECT_EQ(steps.at(0).count, 3);
  EXPECT_EQ(steps.at(0).median_ns, 210 * us);
  // The counted launches lie outside the selection, and still stand for these.
  EXPECT_DOUBLE_EQ(*steps.at(0).hbm->read_bytes, 3 * 420 * mb);
  EXPECT_DOUBLE_EQ(steps.at(0).hbm->coverage_pct, 10);
  EXPECT_TRUE(graph_launches(10).analyse({.kernel = "first"}).steps.empty());
}

TEST(Steps, ARangeWithinItsNamesakeIsNoFurtherStep) {
  made::Run run;
  run.issue(run.launch("first", 10 * us, 100 * us), 2 * us);
  run.issue(run.launch("last", 910 * us, 100 * us), 900 * us);
  run.range("forward", 0, 1000 * us);
  run.range("forward", us, 999 * us);
  const StepResult step = run.analyse().steps.at(0);
  EXPECT_EQ(step.count, 1);
  EXPECT_EQ(step.time_ns, 1000 * us);
  EXPECT_EQ(step.idle_ns, 800 * us);
}

TEST(Steps, OneWithAReplayedLaunchIsCountedButNotTimed) {
  made::Run run = graph_launches(5);
  run.tables().launches.back().replayed = true;
  const StepResult step = run.analyse().steps.at(0);
  EXPECT_EQ(step.count, 5);
  EXPECT_EQ(step.p99_ns, 310 * us);
}

// The host runs ahead: all work is issued before any starts on the device.
made::Run ranged_work() {
  made::Run run;
  run.issue(run.launch("setup", 1000 * us, 100 * us), 5 * us);
  run.issue(run.launch("work", 1100 * us, 100 * us), 15 * us);
  run.issue(run.copy(Direction::d2h, 64, 1200 * us, 10 * us), 17 * us);
  run.issue(run.launch("work", 1300 * us, 200 * us), 25 * us);
  run.range("decode", 10 * us, 20 * us);
  run.range("decode", 20 * us, 30 * us);
  run.range("waiting", 900 * us, 2000 * us);
  return run;
}

TEST(Steps, ARangeHoldsTheWorkIssuedInsideIt) {
  const auto steps = ranged_work().analyse().steps;
  ASSERT_EQ(steps.size(), 1);
  EXPECT_EQ(steps[0].name, "decode");
  EXPECT_EQ(steps[0].count, 2);
  EXPECT_EQ(steps[0].median_ns, 155 * us);
}

TEST(Steps, NestedRangesOfOneNameShareTheirWork) {
  made::Run run;
  run.issue(run.launch("work", 100 * us, 100 * us), 5 * us);
  run.count(streaming(200 * mb, 0));
  run.range("layer", 0, 20 * us);
  run.range("layer", us, 10 * us);
  const StepResult step = run.analyse().steps.at(0);
  EXPECT_EQ(step.time_ns, 100 * us);
  EXPECT_DOUBLE_EQ(*step.hbm->pct_of_peak, 50);
}

TEST(Filters, SelectByRangeDispatchNameAndTime) {
  const Result in_range = ranged_work().analyse({.range = "decode"});
  EXPECT_EQ(in_range.kernels.size(), 1);
  EXPECT_EQ(in_range.transfers.size(), 1);
  EXPECT_EQ(in_range.devices[0].window_ns, 400 * us);
  EXPECT_EQ(ranged_work().analyse({.dispatches = {2}}).kernels.at(0).time_ns, 200 * us);
  EXPECT_EQ(ranged_work().analyse({.kernel = "^s.t"}).kernels.at(0).name, "setup");

  // A launch that starts inside is kept whole, though it ends outside.
  const Result early = ranged_work().analyse({.from_ns = 1100 * us, .to_ns = 1101 * us});
  EXPECT_EQ(early.kernels.at(0).time_ns, 100 * us);
  EXPECT_EQ(early.devices[0].launches, 1);
}

TEST(Filters, AFullNameNeedNotBeEscaped) {
  made::Run run;
  run.launch("copy(double*, int)", 0, us);
  EXPECT_EQ(run.analyse({.kernel = "copy(double*, int)"}).kernels.size(), 1);
}

std::string refusal_of(made::Run run, const Filter& filter) {
  return harness::user_error_of([&] { run.analyse(filter); });
}

TEST(Filters, OneThatSelectsNothingSaysWhatThereIs) {
  EXPECT_THAT(refusal_of(ranged_work(), {.kernel = "gemm"}), HasSubstr("'setup', 'work'"));
  EXPECT_THAT(refusal_of(ranged_work(), {.dispatches = {1, 9}}), HasSubstr("from 0 to 2"));
  EXPECT_THAT(refusal_of(ranged_work(), {.range = "Decode"}), HasSubstr("'decode', 'waiting'"));
  EXPECT_THAT(refusal_of(ranged_work(), {.range = "waiting"}), HasSubstr("issued inside"));
  EXPECT_THAT(refusal_of(graph_launches(3), {.range = "x"}), HasSubstr("no NVTX"));
  EXPECT_THAT(refusal_of(ranged_work(), {.from_ns = 1e9}), HasSubstr("1.30 ms"));
  EXPECT_THAT(refusal_of(ranged_work(), {.from_ns = 2, .to_ns = 1}), HasSubstr("earlier"));
  EXPECT_THAT(refusal_of(ranged_work(), {.kernel = "setup", .range = "decode"}),
              HasSubstr("none together"));

  made::Run one_by_one = ranged_work();
  one_by_one.tables().runs[0].has_timeline = false;
  EXPECT_THAT(refusal_of(one_by_one, {.to_ns = 1e9}), HasSubstr("need a timeline"));
}

}  // namespace memroof::analysis::made
