#include <gmock/gmock.h>

#include "analysis/glossary.hpp"
#include "analysis/made_profile.hpp"

namespace memroof::analysis::made {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Kernels, GroupByNameWithShapesNestedAndRatiosOfSums) {
  made::Run run;
  run.launch("brief", 0, 50 * us);
  run.launch("scale", 100 * us, 100 * us, {{64, 1, 1}, {128, 1, 1}});
  run.count(streaming(100 * mb, 0));
  run.launch("scale", 200 * us, 300 * us, {{512, 1, 1}, {128, 1, 1}});
  run.count(streaming(600 * mb, 300 * mb));

  const Result result = run.analyse();
  ASSERT_EQ(result.kernels.size(), 2);
  const KernelResult& kernel = result.kernels[0];
  EXPECT_EQ(kernel.name, "scale");
  EXPECT_EQ(kernel.calls, 2);
  EXPECT_EQ(kernel.time_ns, 400 * us);
  EXPECT_DOUBLE_EQ(*kernel.traffic[Level::hbm]->pct_of_peak, 62.5);  // not the mean of 25 and 75
  EXPECT_EQ(kernel.shapes.at(0).shape.grid[0], 512);
  EXPECT_DOUBLE_EQ(*kernel.shapes.at(0).traffic[Level::hbm]->pct_of_peak, 75);
  EXPECT_FALSE(result.kernels[1].traffic[Level::hbm]);
  EXPECT_THAT(result.kernels[1].traffic[Level::hbm].why(), HasSubstr("not collected"));
}

TEST(Analysis, GivesTotalsUnderAnyGroupingAndReportsUnderAnyFilter) {
  made::Run run;
  for (int call = 0; call < 4; ++call) {
    run.launch(call < 3 ? "first" : "second", call * 200 * us, 100 * us).stream = call % 2;
    run.count(streaming((call + 1) * 10 * mb, 0), 100 * us);
  }
  const Analysis analysis(run.tables(), {}, metrics::Catalog::built_in());
  const auto streams = analysis.group_by(analysis.select({}), [&](profile::Id row) {
    return analysis.profile().launches[row].stream;
  });
  ASSERT_EQ(streams.size(), 2);
  const LaunchTotals odd = analysis.totals({streams.at(1)});
  EXPECT_EQ(odd.calls, 2);
  EXPECT_EQ(odd.time_ns, 200 * us);
  EXPECT_DOUBLE_EQ(*odd.traffic[Level::hbm]->read_bytes, (20 + 40) * mb);
  EXPECT_EQ(analysis.report({.kernel = "second"}).kernels.size(), 1);
  EXPECT_EQ(analysis.report().kernels.size(), 2);
}

TEST(Kernels, ReplayedLaunchTakesTheTimeOfItsLikeElseOfItsPass) {
  made::Run run;
  run.launch("often", 0, 40'000 * us).replayed = true;
  run.count(streaming(200 * mb, 0), 107 * us);
  run.launch("often", 50'000 * us, 90 * us);
  run.launch("often", 51'000 * us, 110 * us);
  run.launch("once", 60'000 * us, 40'000 * us).replayed = true;
  run.count(streaming(100 * mb, 0), 50 * us);

  const Result result = run.analyse();
  EXPECT_EQ(result.kernels.at(0).time_ns, 300 * us);
  EXPECT_EQ(result.kernels.at(1).time_ns, 50 * us);
  const Traffic& hbm = *result.kernels[0].traffic[Level::hbm];
  EXPECT_DOUBLE_EQ(*hbm.read_bytes, 600 * mb);
  EXPECT_NEAR(hbm.coverage_pct, 100.0 / 3, 1e-9);
  EXPECT_FALSE(result.devices[0].window_ns);
  EXPECT_THAT(result.devices[0].window_ns.why(), HasSubstr("replay"));
  EXPECT_DOUBLE_EQ(*result.devices[0].hbm->pct_of_peak, 50);
}

TEST(Kernels, WriteBacksThatReplayCausesAreNotTheKernels) {
  made::Run run;
  run.launch("tiny", 0, 40'000 * us).replayed = true;
  run.count(traffic(0.1 * mb, 24 * mb, 0.1 * mb, 0.064 * mb), 3 * us);

  const Result result = run.analyse();
  EXPECT_NEAR(*result.kernels[0].traffic[Level::hbm]->write_bytes, 64'000, 1);
  EXPECT_THAT(result.devices[0].hbm->note, HasSubstr("capped"));
  EXPECT_NEAR(*result.kernels[0].memory_chart.nodes.back().write.bytes, 64'000, 1);
  EXPECT_THAT(ids_of(result.kernels[0].findings), testing::ElementsAre("launch-bound"));
}

TEST(Kernels, CappedWritesReachTheChartWithoutACountOfReads) {
  made::Run run;
  run.launch("a", 0, 100 * us).replayed = true;
  run.count({{"dram__bytes.sum", 100 * mb},
             {"dram__bytes_write.sum", 40 * mb},
             {"lts__t_sectors_srcunit_tex.sum", 70 * mb / 32},
             {"lts__t_sectors_srcunit_tex_op_read.sum", 60 * mb / 32}});
  const auto nodes = run.analyse().kernels.at(0).memory_chart.nodes;
  const auto hbm = std::ranges::find(nodes, "hbm", &ChartNode::id);
  ASSERT_TRUE(hbm != nodes.end());
  EXPECT_NEAR(hbm->total.bytes.value(), 60 * mb + 10 * mb, 1);
}

TEST(Kernels, CollectivesAreLabelledAndGetNoAdvice) {
  made::Run run;
  for (const char* name : {"ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevComm*)",
                           "void rccl_main_kernel<2>(int)", "pack(ncclDevComm*)"}) {
    run.launch(name, 0, 1000 * us);
    run.count(streaming(mb, mb));
  }
  const auto kernels = run.analyse().kernels;
  for (const auto& kernel : kernels) {
    EXPECT_EQ(kernel.communication, !kernel.name.starts_with("pack")) << kernel.name;
    EXPECT_EQ(kernel.findings.empty(), kernel.communication);
    EXPECT_EQ(kernel.bound.has_value(), !kernel.communication);
  }
}

TEST(Kernels, ShareAboveThePeakHasItsCause) {
  made::Run run;
  run.launch("fast", 0, 100 * us);
  run.count(streaming(440 * mb, 0));
  const Traffic hbm = *run.analyse().kernels[0].traffic[Level::hbm];
  EXPECT_NEAR(*hbm.pct_of_peak, 110, 1e-9);
  EXPECT_THAT(hbm.excess_cause, HasSubstr("--peak-bandwidth"));
}

TEST(Devices, BusyTimeCountsOverlapOnceInAnyOrder) {
  made::Run run;
  run.launch("late", 900 * us, 100 * us);
  run.launch("a", 0, 200 * us);
  run.launch("b", 100 * us, 200 * us).stream = 2;
  run.copy(Direction::h2d, 1000, 250 * us, 150 * us);

  const DeviceResult device = run.analyse().devices.at(0);
  EXPECT_EQ(device.window_ns, 1000 * us);
  EXPECT_EQ(device.busy_ns, 500 * us);
  EXPECT_EQ(device.kernel_ns, 400 * us);
  EXPECT_FALSE(device.hbm);
}

TEST(Devices, WithoutATimelineTheRateIsOverKernelTime) {
  made::Run run;
  run.tables().runs[0].has_timeline = false;
  for (const std::int64_t start : {0, 9'000'000}) {
    run.launch("copy", start, 100 * us);
    run.count(streaming(150 * mb, 150 * mb));
  }
  const Result result = run.analyse();
  EXPECT_FALSE(result.devices[0].window_ns);
  EXPECT_FALSE(result.processes[0].window_ns);
  EXPECT_DOUBLE_EQ(*result.devices[0].hbm->pct_of_peak, 75);
  EXPECT_DOUBLE_EQ(*result.processes[0].hbm->pct_of_peak, 75);
}

TEST(Devices, KernelsThatWereNeverCountedDoNotDiluteTheRate) {
  made::Run run;
  run.launch("counted", 0, 100 * us);
  run.count(streaming(200 * mb, 0));
  run.launch("other", 100 * us, 900 * us);
  const Traffic hbm = *run.analyse().devices[0].hbm;
  EXPECT_DOUBLE_EQ(*hbm.pct_of_peak, 50);
  EXPECT_DOUBLE_EQ(hbm.coverage_pct, 50);
  EXPECT_THAT(hbm.note, HasSubstr("never counted"));
}

TEST(Devices, ProcessOnTwoDevicesIsHeldAgainstBothPeaks) {
  made::Run run;
  run.tables().devices.push_back(run.tables().devices[0]);
  run.launch("copy", 0, 100 * us);
  run.count(streaming(300 * mb, 0));
  run.launch("copy", 0, 100 * us).device = 1;
  run.count(streaming(100 * mb, 0));

  const Result result = run.analyse();
  EXPECT_EQ(result.kernels.size(), 2);
  EXPECT_DOUBLE_EQ(*result.devices[1].hbm->pct_of_peak, 25);
  EXPECT_DOUBLE_EQ(*result.processes[0].hbm->pct_of_peak, 50);
}

// Two kernels of 1 ms at 3 TB/s, with 2 ms between them.
made::Run sampled_pair(double bytes_per_s_between) {
  made::Run run;
  run.launch("read", 0, 1000 * us);
  run.launch("read", 3000 * us, 1000 * us);
  run.sample(-100 * us, 0, 0);
  run.sample(0, 1000 * us, 3e12);
  if (bytes_per_s_between >= 0) run.sample(1000 * us, 3000 * us, bytes_per_s_between);
  run.sample(3000 * us, 4000 * us, 3e12);
  run.sample(4000 * us, 4100 * us, 0);
  return run;
}

TEST(Samples, GiveTheShareOverTheSpanAndInKernels) {
  const Result result = sampled_pair(0).analyse();
  EXPECT_NEAR(*result.devices[0].hbm->pct_of_peak, 37.5, 0.2);
  EXPECT_NEAR(*result.devices[0].hbm_in_kernels->pct_of_peak, 75, 0.4);
  const Traffic& hbm = *result.kernels[0].traffic[Level::hbm];
  EXPECT_EQ(hbm.method, Method::sampled);
  EXPECT_NEAR(*hbm.read_bytes, 6000 * mb, *hbm.read_error_bytes);
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST(Samples, TrafficBetweenKernelsIsUnattributedAndWarnedOf) {
  const Result result = sampled_pair(1e12).analyse();
  EXPECT_NEAR(*result.devices[0].unattributed->bytes, 2000 * mb, 100 * mb);
  EXPECT_THAT(ids_of(result.warnings), Contains("untraced-work"));
}

TEST(Samples, AGapIsALossAndAWarning) {
  const Result result = sampled_pair(-1).analyse();
  EXPECT_THAT(ids_of(result.warnings), Contains("samples-lost"));
  EXPECT_EQ(result.losses.at(0).time_ns, 2000 * us);
  EXPECT_NEAR(result.devices[0].hbm->coverage_pct, 50, 0.5);
}

TEST(Samples, WithNothingTracedTheDeviceStillHasItsTraffic) {
  made::Run run;
  run.sample(0, 1000 * us, 1e12);
  EXPECT_THAT(ids_of(run.analyse().warnings), Contains("untraced-work"));
  const DeviceResult device = run.analyse().devices.at(0);
  EXPECT_NEAR(*device.hbm->pct_of_peak, 25, 0.2);
  EXPECT_EQ(device.unattributed->bytes, device.hbm->bytes);
}

TEST(Warnings, KernelsOfTwoProcessesThatOverlapMayBePreempted) {
  made::Run run;
  run.tables().processes.push_back({.pid = 101});
  run.launch("a", 0, 100 * us);
  run.launch("b", 100 * us, 100 * us).process = 1;
  EXPECT_THAT(run.analyse().warnings, IsEmpty());
  run.launch("a", 150 * us, 100 * us);
  EXPECT_THAT(ids_of(run.analyse().warnings), Contains("preemption"));
}

TEST(Glossary, GivesTheFormulasOfTheFamilyThatTheCountersPointTo) {
  made::Run run;
  run.tables().devices[0] = {.vendor = "amd"};
  run.launch("a", 0, 100 * us);
  run.count({{"TCC_HIT_sum", 3}, {"TCC_MISS_sum", 1}});
  const auto entries = glossary(Analysis(run.tables(), {}, metrics::Catalog::built_in()), 0);
  const auto hits = std::ranges::find(entries, "l2_hit_pct", &GlossaryEntry::id);
  ASSERT_TRUE(hits != entries.end());
  EXPECT_THAT(hits->formulas, Contains(HasSubstr("TCC_HIT_sum")));
}

}  // namespace memroof::analysis::made
