#include "metrics/evaluator.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "metrics/identify.hpp"
#include "metrics/ids.hpp"
#include "metrics/shared_catalog.hpp"
#include "profile/builder.hpp"

namespace memroof::metrics::evaluator_test {
namespace {

using test::catalog;
using testing::HasSubstr;
constexpr double absent = std::numeric_limits<double>::quiet_NaN();

// A profile written launch by launch and pass by pass.
struct Recording {
  profile::Profile profile{.devices = {{}}};

  profile::Id launch(std::int64_t ns, profile::Id shape = 0, profile::Id kernel = 0) {
    profile::Launch added{.kernel = kernel, .shape = shape};
    if (ns > 0) added.start_ns = 0, added.end_ns = ns;
    return profile::append(profile.launches, added);
  }

  // Each row is a launch's id, its time in this pass, and then its counters.
  void pass(std::vector<std::string> counters, const std::vector<std::vector<double>>& rows) {
    profile::CounterTable table{.counters = std::move(counters)};
    for (const auto& row : rows) {
      table.launches.push_back(static_cast<profile::Id>(row[0]));
      table.duration_ns.push_back(row[1]);
      table.values.insert(table.values.end(), row.begin() + 2, row.end());
    }
    profile.counter_tables.push_back(std::move(table));
  }

  [[nodiscard]] Readings on(const std::string& device) const {
    std::vector<profile::Id> all(profile.launches.size());
    std::iota(all.begin(), all.end(), 0);
    return Evaluator(catalog(), identify(catalog(), profile, 0, {device}), profile).over(all);
  }
};

Readings totals_on(const std::string& device, const std::map<std::string, double>& totals) {
  return Evaluator(catalog(), devices::resolve({}, {device})).over(totals, 1000);
}

TEST(Evaluator, TakesARatioOfSums) {
  Recording recording;
  recording.launch(10), recording.launch(1000);
  recording.pass({"TCC_HIT", "TCC_MISS_sum"}, {{0, 10, 1, 0}, {1, 1000, 9, 90}});
  EXPECT_EQ(recording.on("mi300x").value("l2_hit_pct"), 10);  // the mean of the ratios is 54.5
}

TEST(Evaluator, WeighsPercentagesByTime) {
  Recording recording;
  recording.launch(100), recording.launch(300);
  recording.pass({"lts__t_sector_hit_rate.pct", "dram__bytes.sum.per_second"},
                 {{0, 100, 100, 1e9}, {1, 300, 20, 2e9}});
  EXPECT_EQ(recording.on("h200").value("l2_hit_pct"), 40);
  EXPECT_EQ(recording.on("h200").value(id::hbm_bytes), 100 + 600);
}

TEST(Evaluator, ScalesEachShapeToAllItsCalls) {
  Recording recording;
  for (int i = 0; i < 10; ++i) recording.launch(100, 0);
  for (int i = 0; i < 2; ++i) recording.launch(1500, 1);
  recording.pass({"dram__bytes_read.sum"}, {{0, 110, 7}, {10, 1600, 500}, {11, 1600, absent}});
  const Reading read = recording.on("h200").get(id::hbm_read_bytes);
  EXPECT_EQ(read.value, 10 * 7 + 2 * 500);
  EXPECT_EQ(read.time_ns, 4000);
  EXPECT_DOUBLE_EQ(read.coverage_pct, 100.0 * (100 + 1500) / 4000);
  EXPECT_EQ(read.bound, Exactness::exact);
}

TEST(Evaluator, JobsOfDifferentSizesUnderOneShapeAreScaledApart) {
  Recording recording;
  for (int i = 0; i < 100; ++i) recording.launch(i % 2 == 0 ? 13'000 : 38'000);
  for (int i = 0; i < 3; ++i) recording.profile.launches[i].replayed = true;
  recording.pass({"dram__bytes_read.sum"}, {{0, 18'000, 1}, {1, 43'000, 3}, {2, 19'000, 1}});
  const Reading read = recording.on("h200").get(id::hbm_read_bytes);
  EXPECT_EQ(read.value, 50 * 1 + 50 * 3);
  EXPECT_EQ(read.time_ns, 50 * 13'000 + 50 * 38'000);
}

TEST(Evaluator, AnUncountedShapeOrKernelIsLeftOut) {
  Recording recording;
  recording.launch(100, 0), recording.launch(300, 1), recording.launch(600, 0, 1);
  recording.pass({"dram__bytes_read.sum"}, {{0, 100, 50}});
  const Reading read = recording.on("h200").get(id::hbm_read_bytes);
  EXPECT_DOUBLE_EQ(*read.value, 50);
  EXPECT_DOUBLE_EQ(read.coverage_pct, 10);
  EXPECT_EQ(read.time_ns, 100);
}

TEST(Evaluator, PrefersOnePassAndNeverAddsPasses) {
  Recording recording;
  recording.launch(0);
  recording.pass({"TCC_EA0_RDREQ", "TCC_HIT"}, {{0, 50, 1000, 30}});
  recording.pass({"TCC_EA0_RDREQ", "TCC_EA0_RDREQ_32B", "TCC_MISS"}, {{0, 80, 100, 40, 10}});
  recording.pass({"TCC_EA0_RDREQ", "TCC_EA0_RDREQ_32B", "TCC_MISS"}, {{0, 80, 100, 40, 10}});
  const Readings readings = recording.on("mi250x");
  const Reading read = readings.get(id::hbm_read_bytes);
  EXPECT_EQ(read.value, 32 * 40 + 64 * 60);
  EXPECT_EQ(read.time_ns, 80);
  EXPECT_FALSE(read.mixed_passes);
  EXPECT_EQ(readings.value("l2_hit_pct"), 75);
  EXPECT_TRUE(readings.get("l2_hit_pct").mixed_passes);
}

TEST(Evaluator, AReplayedLaunchDoesNotSetTheRate) {
  Recording recording;
  recording.launch(90'000), recording.launch(100);
  recording.profile.launches[0].replayed = true;
  recording.pass({"dram__bytes_read.sum"}, {{0, 130, 400}});
  EXPECT_EQ(recording.on("h200").get(id::hbm_read_bytes).per_second(), 4e9);
}

TEST(Evaluator, ClampsAndFlagsANegativeDifference) {
  const Readings readings = totals_on("mi210", {{"TCC_EA_WRREQ", 1e5}, {"TCC_EA_WRREQ_64B", 2e5}});
  EXPECT_EQ(readings.value(id::hbm_write_bytes), 64 * 2e5);
  EXPECT_THAT(readings.get(id::hbm_write_bytes).caveats,
              testing::Contains(HasSubstr("taken as 0")));
  ASSERT_EQ(readings.problems().size(), 1);
  EXPECT_EQ(readings.problems()[0].id, "counters-inconsistent");
  const Readings near = totals_on("mi210", {{"TCC_EA_WRREQ", 1e5}, {"TCC_EA_WRREQ_64B", 1.005e5}});
  EXPECT_THAT(near.get(id::hbm_write_bytes).caveats,
              testing::Not(testing::Contains(HasSubstr("taken as 0"))));
}

TEST(Evaluator, AnAlternativeBringsItsOwnBoundAndCaveat) {
  const Reading all = totals_on("h200", {{"lts__t_sectors.sum", 30}}).get(id::l2_bytes);
  EXPECT_EQ(all.value, 32 * 30);
  EXPECT_EQ(all.bound, Exactness::upper);
  EXPECT_THAT(all.caveats, testing::ElementsAre(HasSubstr("inside L2")));
  const Readings both = totals_on("h200", {{"lts__t_sectors.sum", 30},
                                           {"lts__t_sectors_srcunit_tex.sum", 20},
                                           {"SM_B.TriageCompute.l1tex__t_sectors.sum", 50}});
  EXPECT_EQ(both.value(id::l2_bytes), 32 * 20);
  EXPECT_EQ(both.get(id::l2_bytes).bound, Exactness::exact);
  EXPECT_EQ(both.value(id::l1_bytes), 32 * 50);
}

TEST(Evaluator, AnUnknownNamesItsCountersAndTheCommand) {
  const Readings nvidia = totals_on("h200", {{"dram__bytes_read.sum", 1}});
  EXPECT_EQ(nvidia.get(id::l1_bytes).unknown,
            "l1tex__t_sectors.sum was not collected; `memroof record --levels all -- PROGRAM` "
            "collects it");
  EXPECT_THAT(nvidia.get(id::flops).unknown, HasSubstr("--mode exact"));
  EXPECT_THAT(totals_on("mi210", {{"SQ_WAVES", 1}}).get("hbm_write_latency_cycles").unknown,
              HasSubstr("`rocprofv3 --pmc TCC_EA_WRREQ_LEVEL_sum TCC_EA_WRREQ_sum -- PROGRAM`"));
  EXPECT_TRUE(totals_on("mi100", {{"SQ_WAVES", 1}}).get(id::flops).chip_cannot_count);
  const Readings idle = totals_on("mi210", {{"SQ_LDS_IDX_ACTIVE", 0}, {"SQ_LDS_BANK_CONFLICT", 0}});
  EXPECT_EQ(idle.get(id::lds_conflict_pct).unknown, "the kernel did not use LDS");
}

TEST(Evaluator, AMissingPartIsNeverAZero) {
  const Reading some = totals_on("mi300x", {{"SQ_INSTS_VALU_MFMA_MOPS_BF16", 2}}).get(id::flops);
  EXPECT_EQ(some.value, 1024);
  EXPECT_EQ(some.bound, Exactness::lower);
  EXPECT_THAT(some.caveats, testing::Contains(HasSubstr("matrix_fp8_flops")));
  EXPECT_FALSE(totals_on("mi300x", {{"SQ_INSTS_VALU_MFMA_MOPS_BF16", 0}}).value(id::flops));
  EXPECT_EQ(totals_on("mi300x", {{"SQ_INSTS_MFMA", 0}}).value(id::matrix_flops), 0);
}

TEST(Evaluator, ReadSizesFollowTheChip) {
  const std::map<std::string, double> counters = {{"TCC_EA0_RDREQ", 111},
                                                  {"TCC_EA0_RDREQ_32B", 1},
                                                  {"TCC_EA0_RDREQ_64B", 10},
                                                  {"TCC_EA0_RDREQ_128B", 100},
                                                  {"TCC_BUBBLE", 50}};
  EXPECT_EQ(totals_on("mi100", counters).value(id::hbm_read_bytes), 32 + 64 * 110);
  EXPECT_EQ(totals_on("mi300x", counters).value(id::hbm_read_bytes), 32 + 64 * 60 + 128 * 50);
  EXPECT_EQ(totals_on("mi355x", counters).value(id::hbm_read_bytes), 32 + 64 * 10 + 128 * 100);
  EXPECT_EQ(totals_on("mi100", counters).get(id::hbm_read_bytes).bound, Exactness::exact);
  EXPECT_THAT(totals_on("mi300x", counters).get(id::hbm_read_bytes).caveats,
              testing::ElementsAre(HasSubstr("Infinity Cache")));
}

// The counts of AMD's recorded copy of 8 MiB on Strix Halo, where TCP_REQ reads 0.
TEST(Evaluator, ACounterStuckAtZeroIsUnknown) {
  const Readings readings = totals_on("strix-halo", {{"TCP_REQ", 0},
                                                     {"GL1C_GL2_REQ_READ_128B", 65540},
                                                     {"GL1C_GL2_REQ_READ_64B", 0},
                                                     {"GL1C_GL2_REQ_READ_32B", 0},
                                                     {"GL1C_GL2_REQ_WRITE_64B", 131072},
                                                     {"GL1C_GL2_REQ_WRITE_32B", 0},
                                                     {"GCEA_RDRAM_SIZE_REQ", 262271}});
  EXPECT_NEAR(*readings.value(id::l2_bytes), 16 << 20, 1024);
  EXPECT_NEAR(*readings.value("hbm_per_l2_read"), 1, 0.001);
  EXPECT_THAT(readings.get(id::l1_bytes).unknown, HasSubstr("STABLE_STD"));
  ASSERT_EQ(readings.problems().size(), 1);
  EXPECT_EQ(readings.problems()[0].id, "counter-stuck-at-zero");
}

// A cuBLAS GEMM on an H100, which reads its 200 MB of weights through shared memory.
TEST(Evaluator, TensorCoresAndBulkCopiesAreAccountedFor) {
  std::map<std::string, double> counters = {
      {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum", 1793619},
      {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 173},
      {"smsp__sass_data_bytes_mem_shared.sum", 430592},
      {"lts__t_sectors_srcunit_tex.sum", 6434816},
      {"l1tex__t_sectors.sum", 0}};
  EXPECT_EQ(totals_on("h100", counters).value(id::lds_bytes), 430592);
  counters["sm__ops_path_tensor_src_bf16_dst_fp32.sum"] = 1e9;
  EXPECT_EQ(totals_on("h100", counters).value(id::lds_bytes), 128 * (1793619 - 173));
  EXPECT_THAT(totals_on("h100", counters).get(id::l1_bytes).caveats,
              testing::ElementsAre(HasSubstr("TMA")));
}

TEST(Evaluator, PeaksMatchThePublishedOnes) {
  const auto teraflops = [](const std::string& device, std::string_view metric) {
    return totals_on(device, {}).peak(metric).value().value / 1e12;
  };
  EXPECT_NEAR(teraflops("mi100", "matrix_bf16_flops"), 92.3, 0.05);
  EXPECT_NEAR(teraflops("mi250", id::vector_fp64_flops), 22.6, 0.05);
  EXPECT_NEAR(teraflops("mi300x", "matrix_fp8_flops"), 2614.9, 0.05);
  EXPECT_NEAR(teraflops("mi355x", "matrix_fp4_flops"), 10066.3, 0.05);
  EXPECT_NEAR(teraflops("v100", id::vector_fp32_flops), 15.7, 0.05);
  EXPECT_NEAR(teraflops("a100-40gb", "matrix_fp16_flops"), 312, 0.5);
  EXPECT_NEAR(teraflops("h200", id::vector_fp64_flops), 33.5, 0.05);
  EXPECT_NEAR(teraflops("b200", id::vector_fp32_flops), 75, 0.6);
}

TEST(Evaluator, APeakNamesItsSourceAndDoubts) {
  const Readings hopper = totals_on("h200", {});
  EXPECT_EQ(hopper.peak("matrix_bf16_flops")->source, devices::PeakSource::datasheet);
  EXPECT_EQ(hopper.peak(id::l1_bytes)->source, devices::PeakSource::derived);
  EXPECT_TRUE(hopper.peak(id::l1_bytes)->assumes_top_clock);
  EXPECT_FALSE(hopper.peak(id::hbm_bytes)->assumes_top_clock);
  EXPECT_TRUE(totals_on("mi355x", {}).peak(id::vector_fp64_flops)->unconfirmed);
}

TEST(Identify, CountersNameTheChipWhereTheSourceDoesNot) {
  const auto hardware_with = [](const std::string& counter) {
    Recording recording;
    recording.launch(1);
    recording.pass({"SQ_WAVES", counter}, {{0, 1, 1, 1}});
    return identify(catalog(), recording.profile, 0);
  };
  EXPECT_EQ(hardware_with("TCC_EA0_RDREQ_128B").arch, "gfx950");
  EXPECT_EQ(hardware_with("TCC_EA0_RDREQ_128B").warnings.back().id, "device-guessed");
  // gfx950 has all of gfx942's counters, and gfx942's formula would halve its reads.
  EXPECT_EQ(hardware_with("TCC_BUBBLE").arch, "");
  EXPECT_EQ(hardware_with("FETCH_SIZE").vendor, "amd");
  EXPECT_EQ(hardware_with("FETCH_SIZE").arch, "");
}

}  // namespace
}  // namespace memroof::metrics::evaluator_test
