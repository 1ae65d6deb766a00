// The main loop, its budget, and the savings that hold in it.

#include <gmock/gmock.h>

#include "analysis/made_profile.hpp"

namespace memroof::analysis::made {
namespace {

using testing::Contains;
using testing::Not;

// At 90% and at 60% of the peak, if a kernel takes 100 us.
const Counters saturating = streaming(360 * mb, 0);
const Counters unsaturated = streaming(240 * mb, 0);

// Steps of "load", "work" and "store", each of 100 us and with `gap_ns` after it. Returns their
// end.
std::int64_t add_steps(made::Run& run, int steps, std::int64_t at_ns, std::int64_t gap_ns = 0) {
  for (int step = 0; step < steps; ++step) {
    for (const std::string_view name : {"load", "work", "store"}) {
      run.launch(name, at_ns, 100 * us);
      run.count(name == "work" ? unsaturated : saturating);
      at_ns += 100 * us + gap_ns;
    }
  }
  return at_ns;
}

const KernelResult& kernel_in(const Result& result, std::string_view name) {
  return result.kernels.at(std::ranges::find(result.kernels, name, &KernelResult::name) -
                           result.kernels.begin());
}

made::Run set_up_then_steps() {
  made::Run run;
  run.launch("compile", 0, 50'000 * us);
  run.count(streaming(0, 0));
  // The first step is slow to launch.
  add_steps(run, 40, add_steps(run, 1, 100'000 * us, 5000 * us));
  return run;
}

}  // namespace

TEST(MainLoop, LeavesOutSetUpAndWarmUp) {
  const Result result = set_up_then_steps().analyse();
  const LoopResult& loop = *result.main_loop(0);
  EXPECT_EQ(loop.steps, 40);
  EXPECT_EQ(loop.period_ns, 300 * us);
  EXPECT_NEAR(*result.devices[0].verdict.hbm->pct_of_peak, (90 + 60 + 90) / 3.0, 1e-6);
  EXPECT_EQ(result.kernels[*result.findings.at(0).kernel].name, "work");
  // From 60% of the peak to 90%.
  EXPECT_NEAR(*result.findings[0].saving_ns, 40 * 100.0 * us / 3, 1);
}

TEST(MainLoop, TakesNoStallForWarmUpIfSuchStallsGoOn) {
  made::Run run;
  std::int64_t at_ns = add_steps(run, 1, 0, 5000 * us);
  for (int stall = 0; stall < 30; ++stall) at_ns = add_steps(run, 100, at_ns) + 2000 * us;
  EXPECT_EQ(run.analyse().main_loop(0)->steps, 3000);
}

TEST(MainLoop, GivesWayToTheWholeRunIfAskedTo) {
  const Result result = set_up_then_steps().analyse({.whole_run = true});
  EXPECT_EQ(result.main_loop(0), nullptr);
  EXPECT_FALSE(kernel_in(result, "compile").sizes.at(0).set_up);
}

TEST(MainLoop, IsNotMadeUpForAProgramWithoutOne) {
  made::Run run;
  add_steps(run, 1, 0);
  const Result result = run.analyse();
  EXPECT_EQ(result.main_loop(0), nullptr);
  EXPECT_NEAR(*result.devices[0].verdict.hbm->pct_of_peak, 80, 1e-6);
}

TEST(MainLoop, MayBeMadeOfSeveralGraphs) {
  made::Run run;
  add_steps(run, 30, 0);
  for (std::size_t row = 0; row < run.tables().launches.size(); ++row) {
    run.tables().launches[row].graph = row % 3 == 2 ? 2 : 1;
    run.tables().launches[row].correlation = 1 + row / 3 * 2 + row % 3 / 2;
  }
  const Result result = run.analyse();
  EXPECT_EQ(result.main_loop(0)->steps, 30);
  EXPECT_EQ(result.main_loop(0)->period_ns, 300 * us);
}

TEST(Budget, AddsUpToThePeriodAndCountsOverlapOnce) {
  made::Run run;
  for (std::int64_t at = 0; at < 20'000 * us; at += 1000 * us) {
    run.launch("stream", at, 400 * us);
    run.count(streaming(1440 * mb, 0));
    run.launch("uncounted", at + 300 * us, 200 * us).stream = 2;
    run.copy(Direction::h2d, 1'000'000, at + 450 * us, 150 * us);
    run.launch("ncclDevKernel_AllReduce", at + 600 * us, 250 * us);
  }
  const Result result = run.analyse();
  const LoopResult& loop = *result.main_loop(0);
  EXPECT_EQ(loop.period_ns, 1000 * us);
  // Two kernels halve the 100 us that they share.
  EXPECT_DOUBLE_EQ(loop[BudgetPart::memory], 350 * us);
  EXPECT_DOUBLE_EQ(loop[BudgetPart::unknown], 150 * us);
  EXPECT_DOUBLE_EQ(loop[BudgetPart::transfers], 100 * us);
  EXPECT_DOUBLE_EQ(loop[BudgetPart::communication], 250 * us);
  EXPECT_DOUBLE_EQ(loop[BudgetPart::idle], 150 * us);
  EXPECT_DOUBLE_EQ(loop.overlap_ns, (100 + 50) * us);
}

TEST(Savings, WaitWhileTheHostLimitsTheStep) {
  made::Run run;
  run.tables().runs[0].source = "memroof";
  std::int64_t at_ns = 0;
  for (int launch = 0; launch < 20 * 12; ++launch, at_ns += 40 * us) {
    run.launch("kernel " + std::to_string(launch % 12), at_ns, 20 * us);
    run.count(streaming(48 * mb, 0));
  }
  const Result result = run.analyse();
  EXPECT_TRUE(result.main_loop(0)->host_limited);
  EXPECT_EQ(result.findings.at(0).id, "launch-gaps");
  EXPECT_EQ(result.kernels[0].saving_ns, 0);
  EXPECT_NEAR(*result.kernels[0].deferred_saving_ns, 20 * 20.0 * us / 3, 1);
}

TEST(Savings, AreNotClaimedForGapsThatAnotherToolsCountingMade) {
  made::Run run;
  add_steps(run, 40, 0, 40 * us);
  EXPECT_THAT(ids_of(run.analyse().findings), Not(Contains("launch-gaps")));
}

TEST(Savings, AreNotGivenForALibrarysKernelOrAnUnknownLimit) {
  made::Run run;
  run.launch("nvjet_sm90_tst_256x128_64x4", 0, 100 * us);
  run.count(unsaturated);
  run.launch("own", 100 * us, 100 * us);
  run.count({{"dram__bytes_read.sum", 100 * mb}, {"dram__bytes_write.sum", 0}});
  const Result result = run.analyse();
  for (const auto& kernel : result.kernels) EXPECT_FALSE(kernel.saving_ns) << kernel.name;
  EXPECT_TRUE(finding_in(kernel_in(result, "own"), "limit-unknown").open_question);
}

TEST(Savings, OfGpusThatWorkSideBySideAreNotAdded) {
  made::Run run;
  run.tables().devices.push_back(run.tables().devices[0]);
  for (const profile::Id device : {0, 1}) {
    run.launch("work", 0, 3000 * us).device = device;
    run.count(streaming(30 * 240 * mb, 0));
  }
  const Result result = run.analyse();
  ASSERT_FALSE(result.findings.empty());
  for (const auto& finding : result.findings) EXPECT_NEAR(*finding.saving_ns, 1000 * us, 1);
}

TEST(Sizes, BehindOneNameAndShapeEachHaveTheirOwnBytesAndBound) {
  made::Run run;
  for (std::int64_t at = 0; at < 2000 * us; at += 200 * us) {
    run.launch("cat", at, 100 * us);
    run.count(saturating);
    run.launch("cat", at + 150 * us, 4 * us);
    run.count(streaming(0, 0));
  }
  const auto sizes = run.analyse({.whole_run = true}).kernels.at(0).sizes;
  ASSERT_EQ(sizes.size(), 2);
  EXPECT_DOUBLE_EQ(*sizes[0].traffic[Level::hbm]->read_bytes, 10 * 360 * mb);
  EXPECT_EQ(sizes[0].bound, Bound::hbm);
  EXPECT_EQ(sizes[1].calls, 10);
  EXPECT_EQ(sizes[1].bound, Bound::launch);
}

}  // namespace memroof::analysis::made
