#include <gmock/gmock.h>

#include "analysis/made_profile.hpp"

namespace memroof::analysis::made {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// An H200 does 128 FP64 operations a cycle on each of 132 SMs, at 1,980 MHz.
constexpr double fp64_peak = 128 * 132 * 1.98e9;
constexpr const char* fp64_fmas = "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum";

KernelResult diagnose(const Counters& counters, std::int64_t time_ns = 1000 * us,
                      const profile::Shape& shape = {{4096, 1, 1}, {256, 1, 1}},
                      const std::optional<devices::Ceilings>& ceilings = {}) {
  made::Run run;
  run.launch("kernel", 0, time_ns, shape);
  run.count(counters);
  return run.analyse({}, ceilings).kernels.at(0);
}

TEST(Roofline, StreamingCopyAtTheCeilingGetsNoAdvice) {
  const auto kernel = diagnose(streaming(1700 * mb, 1700 * mb));
  EXPECT_EQ(kernel.bound, Bound::hbm);
  EXPECT_THAT(kernel.findings, IsEmpty());
  EXPECT_THAT(kernel.roofline.order_note, HasSubstr("streams"));
}

TEST(Roofline, SavingIsAgainstNineTenthsOfThePeak) {
  const auto kernel = diagnose(streaming(2400 * mb, 0));
  EXPECT_NEAR(*kernel.saving_ns, 1000 * us * (1 - 60.0 / 90), 1);
  EXPECT_NEAR(*kernel.efficiency.speedup_from_saturation, 1.5, 1e-9);
  EXPECT_THAT(ids_of(kernel.findings), ElementsAre("unused-bandwidth"));
}

TEST(Roofline, ArithmeticMeetsTheCeilingOfItsType) {
  const double flops = 0.85 * fp64_peak * 1e-3;
  const auto kernel = diagnose(streaming(100 * mb, 100 * mb) + Counters{{fp64_fmas, flops / 2}});
  EXPECT_EQ(kernel.bound, Bound::compute);
  EXPECT_EQ(kernel.roofline.roofs[0].label, "FP64 vector");
  EXPECT_NEAR(kernel.roofline.roofs[0].pct, 85, 0.01);
  EXPECT_DOUBLE_EQ(*kernel.roofline.intensity[Level::hbm], flops / (200 * mb));
}

TEST(Roofline, NoBytesGiveNoIntensity) {
  const auto kernel = diagnose(traffic(0, 0, 100 * mb, 0) + Counters{{fp64_fmas, 1e6}});
  EXPECT_FALSE(kernel.roofline.intensity[Level::hbm]);
  EXPECT_EQ(kernel.roofline.intensity[Level::hbm].why(), "no bytes moved at this level");
}

TEST(Roofline, CeilingIsThatOfTheKernelsOwnMixAndSize) {
  const auto rates = [](double small, double large) {
    return std::vector<devices::RateAtSize>{{20 * mb, {small}}, {2000 * mb, {large}}};
  };
  const devices::Ceilings ceilings{
      .hbm_mixes = {{"copy", 0.5, rates(2e12, 3.2e12)}, {"read", 1, rates(2.5e12, 3.8e12)}}};
  const auto share = [&](double read, double write, std::int64_t time_ns) {
    return *diagnose(streaming(read, write), time_ns, {}, ceilings)
                .traffic[Level::hbm]
                ->pct_of_ceiling;
  };
  EXPECT_NEAR(share(1520 * mb, 1520 * mb, 1000 * us), 95, 1e-6);
  EXPECT_NEAR(share(3040 * mb, 0, 1000 * us), 80, 1e-6);
  EXPECT_NEAR(share(20 * mb, 0, 10 * us), 80, 1e-6);
  EXPECT_THAT(diagnose(streaming(1520 * mb, 1520 * mb), 1000 * us, {}, ceilings).findings,
              IsEmpty());
}

TEST(Roofline, ACacheCeilingAboveItsPeakIsNotARoof) {
  const auto l2_roof = [](double ceiling) {
    const devices::Ceilings ceilings{.levels = {{Level::l2, {ceiling}}}};
    return diagnose(traffic(10 * mb, 0, 7000 * mb, 0), 1000 * us, {}, ceilings)
        .roofline.roofs.at(0);
  };
  EXPECT_NEAR(l2_roof(8e12).pct, 87.5, 1e-6);
  EXPECT_FALSE(l2_roof(17e12).measured());

  made::Run run;
  run.launch("kernel", 0, us);
  const devices::Ceilings impossible{.levels = {{Level::l2, {17e12}}}};
  EXPECT_THAT(ids_of(run.analyse({}, impossible).warnings), Contains("ceiling-above-peak"));
}

TEST(Roofline, ATinyKernelAtTheCeilingForItsSizeIsStillLaunchBound) {
  const devices::Ceilings ceilings{
      .hbm_mixes = {{"read", 1, {{mb, {0.4e12}}, {2000 * mb, {3.8e12}}}}}};
  const auto kernel = diagnose(streaming(0.9 * mb, 0), 2500, {}, ceilings);
  EXPECT_EQ(kernel.bound, Bound::launch);
  EXPECT_NEAR(*kernel.saving_ns, 2250, 1);
}

TEST(Roofline, LatencyIsNamedOnlyWhereEveryRoofWasSeen) {
  EXPECT_EQ(diagnose(streaming(400 * mb, 0)).bound, Bound::latency);
  const auto hbm_only =
      diagnose({{"dram__bytes_read.sum", 400 * mb}, {"dram__bytes_write.sum", 0}});
  EXPECT_FALSE(hbm_only.bound);
  EXPECT_THAT(finding_in(hbm_only, "limit-unknown").text, HasSubstr("--mode exact"));
  EXPECT_EQ(diagnose(streaming(0.1 * mb, 0), 3 * us).bound, Bound::launch);
}

TEST(IntensityOrder, ReuseInL2IsNormal) {
  const auto kernel = diagnose(traffic(1000 * mb, 0, 2300 * mb, 0));
  EXPECT_THAT(finding_in(kernel, "intensity-order-normal").text, HasSubstr("L2 absorbed 2.3x"));
  EXPECT_FALSE(finding_in(kernel, "intensity-order-normal").saving_ns);
}

TEST(IntensityOrder, WritesStillInL2AreNotReuse) {
  const auto kernel = diagnose(traffic(30 * mb, 0, 30 * mb, 30 * mb), 20 * us);
  EXPECT_THAT(ids_of(kernel.findings), Not(Contains("intensity-order-normal")));
  EXPECT_THAT(kernel.roofline.order_note, HasSubstr("still lie in L2"));
  const auto merged = diagnose(traffic(0, 100 * mb, 0, 1000 * mb));
  EXPECT_THAT(ids_of(merged.findings), Contains("intensity-order-normal"));
}

TEST(IntensityOrder, UnderOnePercentIsNoInversion) {
  EXPECT_THAT(diagnose(traffic(3528 * mb, 0, 3500 * mb, 0)).findings, IsEmpty());
}

TEST(IntensityOrder, SparseReadsInvertItAndCostTime) {
  const auto finding =
      finding_in(diagnose(traffic(3600 * mb, 0, 1800 * mb, 0)), "intensity-order-inverted");
  EXPECT_THAT(finding.text, HasSubstr("Reads are sparse"));
  EXPECT_NEAR(*finding.saving_ns, 500 * us, 1);
}

TEST(IntensityOrder, EvictingAnotherKernelsWritesIsHarmless) {
  const auto finding = finding_in(diagnose(traffic(40 * mb, 30 * mb, 40 * mb, 0), 20 * us),
                                  "intensity-order-inverted");
  EXPECT_THAT(finding.text, HasSubstr("earlier kernels"));
  EXPECT_FALSE(finding.saving_ns);
}

TEST(IntensityOrder, WhatNoMechanismCoversIsNotGuessed) {
  const auto finding =
      finding_in(diagnose(traffic(3000 * mb, 0, 300 * mb, 0)), "intensity-order-inverted");
  EXPECT_THAT(finding.text, HasSubstr("No counter shows why"));
}

TEST(AccessPatterns, PoorCoalescingSavesTheUnusedBytes) {
  const Counters payload{{"smsp__sass_data_bytes_mem_global_op_ld.sum", 900 * mb}};
  const auto kernel = diagnose(streaming(3600 * mb, 0) + payload);
  EXPECT_THAT(finding_in(kernel, "poor-coalescing").evidence, HasSubstr("25%"));
  EXPECT_NEAR(*kernel.saving_ns, 750 * us, 1);
}

TEST(AccessPatterns, WasteThatTheCachesAbsorbSavesNoHbmTime) {
  const Counters at_l1{{"smsp__sass_data_bytes_mem_global_op_ld.sum", 3600 * mb},
                       {"l1tex__t_sectors.sum", 4 * 3600 * mb / 32},
                       {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 4 * 3600 * mb / 32}};
  EXPECT_NEAR(*diagnose(streaming(3600 * mb, 0) + at_l1).saving_ns, 0, 1);
}

TEST(AccessPatterns, BankConflictsMatterOnlyWhereLdsIsBusy) {
  const auto with_lds_busy = [](double share) {
    constexpr double cycles = 1.98e6;
    return diagnose(
        streaming(100 * mb, 0) +
        Counters{
            {"sm__cycles_elapsed.avg", cycles},
            {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", share * cycles * 132},
            {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 0.75 * share * cycles * 132}});
  };
  EXPECT_EQ(with_lds_busy(0.8).findings.at(0).id, "bank-conflicts");
  EXPECT_THAT(with_lds_busy(0.8).findings.at(0).text, HasSubstr("shared memory banks"));
  EXPECT_NEAR(*with_lds_busy(0.8).findings.at(0).saving_ns, 600 * us, 1);
  EXPECT_THAT(ids_of(with_lds_busy(0.02).findings), Not(Contains("bank-conflicts")));
}

TEST(AccessPatterns, SpillsAreFoundByTheirTrafficOrElseByTheShape) {
  const profile::Shape with_scratch{
      .grid = {4096, 1, 1}, .block = {256, 1, 1}, .scratch_bytes = 96};
  const auto spilling = [&](double bytes) {
    return diagnose(
        streaming(1000 * mb, 0) + Counters{{"smsp__sass_data_bytes_mem_local.sum", bytes}},
        1000 * us, with_scratch);
  };
  EXPECT_THAT(finding_in(spilling(400 * mb), "register-spills").evidence, HasSubstr("40%"));
  EXPECT_THAT(ids_of(spilling(0).findings), Not(Contains("register-spills")));
  EXPECT_THAT(
      finding_in(diagnose(streaming(1000 * mb, 0), 1000 * us, with_scratch), "register-spills")
          .evidence,
      HasSubstr("96 B"));
}

TEST(Waves, ASmallGridIsTheCauseUnlessTheKernelIsFastAnyway) {
  const profile::Shape few{{8, 1, 1}, {256, 1, 1}};
  const auto slow = diagnose(streaming(100 * mb, 0), 1000 * us, few);
  EXPECT_THAT(ids_of(slow.findings), ElementsAre("too-few-waves"));
  EXPECT_THAT(slow.findings[0].evidence, HasSubstr("8 blocks for 132 SMs"));
  EXPECT_THAT(diagnose(streaming(3500 * mb, 0), 1000 * us, few).findings, IsEmpty());
}

TEST(Findings, AreRankedAcrossTheRunWithTheGapsBetweenLaunches) {
  made::Run run;
  for (int i = 0; i < 200; ++i) run.launch("tiny", i * 12 * us, 2 * us);
  run.launch("stream", 2400 * us, 3000 * us);
  run.count(streaming(7200 * mb, 0));

  const auto findings = run.analyse().findings;
  EXPECT_THAT(ids_of(findings), ElementsAre("launch-gaps", "unused-bandwidth", "launch-bound"));
  EXPECT_EQ(findings[0].saving_ns, 2000 * us);
  EXPECT_THAT(ids_of(run.analyse({.kernel = "tiny"}).findings), ElementsAre("launch-bound"));
}

}  // namespace memroof::analysis::made
