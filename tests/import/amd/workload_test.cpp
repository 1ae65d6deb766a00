#include <gmock/gmock.h>

#include "devices/ceilings_file.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "import/amd/totals.hpp"
#include "import/import.hpp"
#include "support/error.hpp"

namespace memroof::import::rocprof_compute {
namespace {

using amd::counter_total;
using amd::launch_times_ns;
using amd::warning_ids;
using profile::Profile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

const std::string identity = "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,";
const std::string timed_identity = identity + "Start_Timestamp,End_Timestamp";
const std::string long_header = timed_identity + ",Counter_Name,Counter_Value\n";

class AmdWorkload : public testing::Test {
 protected:
  void SetUp() override {
    folder.write(
        "sysinfo.csv",
        "command,ip_blocks,hostname,memory_partition,gpu_model,gpu_arch,gpu_chip_id,gpu_l2,"
        "cu_per_gpu,max_sclk,max_mclk,hbm_bw,num_xcd\n"
        "./copy 8,SQ|TCC,node1,NPS4,MI300X_A1,gfx942,29857,4096,304,2100,N/A,0,8\n");
  }

  Profile with_table(const std::string& text) {
    folder.write("pmc_perf.csv", text);
    return read(folder.path());
  }

  harness::TempFolder folder;
};

TEST_F(AmdWorkload, DescribesTheGpuAndLeavesOutWhatWasNotFound) {
  const Profile profile = with_table(timed_identity + ",SQ_WAVES\n0,k,2,1000,256,100,150,4\n");
  const auto& device = profile.devices.at(0);
  EXPECT_EQ(device.name, "MI300X_A1");
  EXPECT_EQ(device.arch, "gfx942");
  EXPECT_EQ(device.properties, (std::map<std::string, double>{{"chip_id", 29857},
                                                              {"clock_hz", 2.1e9},
                                                              {"compute_units", 304},
                                                              {"dies", 8},
                                                              {"l2_bytes", 8 * 4096 * 1024},
                                                              {"memory_partitions", 4}}));
  EXPECT_EQ(profile.runs.at(0).command, "copy");
  EXPECT_FALSE(profile.runs.at(0).has_timeline);
  EXPECT_THAT(profile.shapes.at(0).grid, ElementsAre(4, 1, 1));  // the last one is partly filled
}

TEST_F(AmdWorkload, GivesOneNameToEverySpellingOfAKernel) {
  const Profile profile = with_table(identity + R"csv(SQ_WAVES
0,"copy(float*, int) [clone .kd]",0,64,64,1
1,"copy(float*, int) (.kd)",0,64,64,1
2,_Z4copyPfi.kd,0,64,64,1
3,"copy(float*, int)",0,64,64,1
)csv");
  ASSERT_EQ(profile.kernels.size(), 1);
  EXPECT_EQ(profile.kernels[0].name, "copy(float*, int)");
  EXPECT_THAT(launch_times_ns(profile), ElementsAre(-1, -1, -1, -1));
}

TEST_F(AmdWorkload, TellsCountersFromChannelsRepeatsAndRemarks) {
  const Profile profile = with_table(
      identity +
      "obj,wave_size_1,TCC_HIT_sum,TCC_HIT[0],TCC_HIT[1],TCC_MISS[0],TCC_MISS[1],TCC_MISS[2],"
      "SQ_WAVES,SQ_WAVES_12,SQC_DCACHE_REQ_READ_4,SQ_LEVEL_WAVES,SQ_ACCUM_PREV_HIRES,Notes\n"
      "0,k,0,64,64,0x7f,64,100.0,40,50,1,2,4,16,17,7.5e+01,0,999,first try\n");
  EXPECT_THAT(profile.counter_tables.at(0).counters,
              UnorderedElementsAre("TCC_HIT", "TCC_MISS", "SQ_WAVES", "SQC_DCACHE_REQ_READ_4",
                                   "SQ_LEVEL_WAVES"));
  EXPECT_EQ(counter_total(profile, "TCC_HIT"), 100);
  EXPECT_EQ(counter_total(profile, "TCC_MISS"), 1 + 2 + 4);
  EXPECT_EQ(counter_total(profile, "SQ_WAVES"), 16);
  EXPECT_EQ(counter_total(profile, "SQC_DCACHE_REQ_READ_4"), 75);
  EXPECT_EQ(profile.devices.at(0).properties.at("counted_l2_channels"), 3);
}

TEST_F(AmdWorkload, AnEmptyCellIsAbsentAndNotZero) {
  const Profile profile = with_table(identity + "TCC_HIT_sum\n0,k,0,64,64,\n");
  EXPECT_TRUE(std::isnan(counter_total(profile, "TCC_HIT").value()));
}

TEST_F(AmdWorkload, ACountThatNoHardwareGivesIsLeftOutAndReported) {
  const Profile profile = with_table(identity + "TCC_HIT_sum,SQ_WAVES\n0,k,0,64,64,-1,1e300\n");
  EXPECT_THAT(profile.counter_tables.at(0).values, testing::Each(testing::IsNan()));
  EXPECT_EQ(profile.losses.at(0).count, 2);
}

TEST_F(AmdWorkload, TakesRunningSumsFromTheirPassAndTimesFromTheTimingRun) {
  folder.write("SQ_LEVEL_WAVES.csv", identity +
                                         "SQ_ACCUM_PREV_HIRES,SQ_LEVEL_WAVES\n"
                                         "0,b,0,64,64,20,0\n1,a,0,64,64,10,0\n");
  folder.write("timestamps.csv", timed_identity +
                                     "\n1,a,0,64,64,13386742234691895,13386742234691902"
                                     "\n2,b,0,64,64,13386742234691995,13386742234692004\n");
  folder.write("pmc_perf.csv",
               timed_identity + ",SQ_WAVES\n0,a,0,64,64,100,900,1\n1,b,0,64,64,1000,1900,1\n");
  for (const auto& input : {folder.path(), folder / "pmc_perf.csv"}) {
    const Profile profile = read(input);
    EXPECT_THAT(launch_times_ns(profile), ElementsAre(7, 9));
    EXPECT_EQ(counter_total(profile, "SQ_LEVEL_WAVES_ACCUM", 0), 10);
    EXPECT_EQ(counter_total(profile, "SQ_LEVEL_WAVES_ACCUM", 1), 20);
    EXPECT_THAT(profile.counter_tables.at(0).duration_ns, ElementsAre(7, 9));
    EXPECT_TRUE(profile.runs.at(0).has_timeline);
  }
}

TEST_F(AmdWorkload, AJoinedTableMatchesPassesOfSeveralProcesses) {
  folder.write("timestamps.csv",
               timed_identity + ",PID\n0,k,0,64,64,100,107,50\n0,k,1,64,64,100,109,51\n");
  const Profile profile = with_table(identity + "SQ_WAVES\n0,k,0,64,64,1\n1,k,1,64,64,1\n");
  EXPECT_THAT(launch_times_ns(profile), ElementsAre(7, 9));
  EXPECT_THAT(warning_ids(profile), IsEmpty());
}

TEST_F(AmdWorkload, LongLayoutKeepsEachPassesTimeInAnyRowOrder) {
  const std::vector<std::string> rows = {
      "1,k,0,64,64,100,110,TCC_HIT_sum,5\n",  "1,k,0,64,64,100,110,TCC_MISS_sum,1\n",
      "2,k,0,64,64,200,212,TCC_HIT_sum,7\n",  "2,k,0,64,64,200,212,TCC_MISS_sum,2\n",
      "1,k,0,64,64,500,530,TCC_HIT[0],900\n", "2,k,0,64,64,600,640,TCC_HIT[0],900\n",
      "1,k,0,64,64,700,720,SQ_WAVES,1\n",     "2,k,0,64,64,800,824,SQ_WAVES,1\n"};
  for (const auto& order :
       {std::array{0, 1, 2, 3, 4, 5, 6, 7}, std::array{7, 0, 5, 3, 6, 1, 4, 2}}) {
    std::string text = long_header;
    for (const int row : order) text += rows[row];
    const Profile profile = with_table(text);
    // The medians of {10, 10, 20, 30} and {12, 12, 24, 40}.
    EXPECT_THAT(launch_times_ns(profile), ElementsAre(15, 18));
    EXPECT_EQ(counter_total(profile, "TCC_HIT"), 12);
    std::vector<std::vector<double>> durations;
    durations.reserve(profile.counter_tables.size());
    for (const auto& table : profile.counter_tables) durations.push_back(table.duration_ns);
    EXPECT_THAT(durations, UnorderedElementsAre(ElementsAre(10, 12), ElementsAre(20, 24)));
  }
}

TEST_F(AmdWorkload, ADispatchThatLostARowStaysInItsPass) {
  const Profile profile =
      with_table(long_header +
                 "1,k,0,64,64,100,110,TCC_HIT_sum,5\n1,k,0,64,64,100,110,TCC_MISS_sum,1\n"
                 "2,k,0,64,64,200,210,TCC_HIT_sum,7\n"
                 "1,k,0,64,64,700,710,SQ_WAVES,1\n2,k,0,64,64,800,810,SQ_WAVES,1\n");
  EXPECT_EQ(profile.counter_tables.size(), 2);
  EXPECT_EQ(counter_total(profile, "TCC_HIT", 2), 7);
  EXPECT_TRUE(std::isnan(counter_total(profile, "TCC_MISS", 2).value()));
}

TEST_F(AmdWorkload, GzippedPassesAndTheirStackCountOnce) {
  const std::string first = "0,k,0,64,64,100,110,TCC_HIT_sum,5\n";
  const std::string second = "0,k,0,64,64,500,530,SQ_LEVEL_WAVES_ACCUM,3\n";
  harness::run({"gzip", folder.write("results_pmc_perf_0.csv", long_header + first),
                folder.write("results_pmc_perf_SQ_LEVEL_WAVES_ACCUM.csv", long_header + second)});
  ASSERT_TRUE(std::filesystem::exists(folder / "results_pmc_perf_0.csv.gz"));
  const Profile apart = read(folder.path());
  const Profile stacked = with_table(long_header + first + second);
  for (const Profile& profile : {apart, stacked}) {
    EXPECT_THAT(launch_times_ns(profile), ElementsAre(20));
    EXPECT_EQ(profile.counter_tables.size(), 2);
    EXPECT_EQ(counter_total(profile, "SQ_LEVEL_WAVES_ACCUM"), 3);
  }
}

TEST_F(AmdWorkload, PairsByIdentityAndReportsWhatIsUnmatched) {
  folder.write("pmc_perf_0.csv",
               identity + "SQ_WAVES\n0,a,0,64,64,1\n1,b,0,64,64,1\n2,a,0,128,64,2\n");
  folder.write("pmc_perf_1.csv", identity + "TCC_HIT_sum\n0,a,0,128,64,50\n1,extra,0,64,64,9\n");
  const Profile profile = read(folder.path());
  EXPECT_EQ(profile.launches.size(), 3);
  EXPECT_EQ(counter_total(profile, "TCC_HIT", 2), 50);
  EXPECT_EQ(counter_total(profile, "TCC_HIT", 0), std::nullopt);
  ASSERT_THAT(warning_ids(profile), ElementsAre("launches-unmatched"));
  EXPECT_THAT(profile.notes[0].text, HasSubstr("2 of 3 launches"));
  EXPECT_EQ(profile.losses.at(0).count, 1);
}

TEST_F(AmdWorkload, SpoiledTimestampsAreUnknownAndNeverZero) {
  const Profile profile = with_table(timed_identity +
                                     ",SQ_WAVES\n0,k,0,64,64,8.1097E+14,8.1098E+14,1\n"
                                     "1,k,0,64,64,500,500,1\n2,k,0,64,64,600,590,1\n"
                                     "3,k,0,64,64,0,700,1\n4,k,0,64,64,5,18446744073709551615,1\n"
                                     "5,k,0,64,64,800.5,900.5,1\n");
  EXPECT_THAT(launch_times_ns(profile), ElementsAre(-1, -1, -1, -1, -1, 100));
  EXPECT_THAT(warning_ids(profile), ElementsAre("timestamps-rounded", "timestamps-impossible"));
}

TEST_F(AmdWorkload, WithoutSysinfoTheCountersShowTheChip) {
  std::filesystem::remove(folder / "sysinfo.csv");
  const auto arch_of = [&](const std::string& counters, const std::string& values) {
    const Profile profile = with_table(identity + counters + "\n0,k,0,64,64," + values + "\n");
    EXPECT_THAT(warning_ids(profile), testing::Contains("sysinfo-missing"));
    return profile.devices.at(0).arch;
  };
  EXPECT_EQ(arch_of("TCC_EA_RDREQ_sum,SQ_INSTS_VALU_FMA_F64", "1,1"), "gfx90a");
  EXPECT_EQ(arch_of("TCC_EA0_RDREQ_sum,TCC_BUBBLE_sum", "9,8"), "gfx942");
  EXPECT_EQ(arch_of("TCC_EA0_RDREQ_128B_sum,TCC_BUBBLE_sum", "9,0"), "gfx950");
  EXPECT_EQ(arch_of("TCC_EA0_RDREQ_sum,TCC_BUBBLE_sum", "9,0"), "");  // either of those two
}

TEST_F(AmdWorkload, RooflineGivesMeasuredCeilings) {
  folder.write("roofline.csv",
               "device,HBMBw,HBMBwLow,hbmBwHigh,L2Bw,LDSBw,FP32Flops,MFMAF8Flops,MFMAI8Ops,"
               "MFMAFI8OpsLow\n0,4200,4100,4300,25000,76000,128000,0,900000,800000\n");
  const Profile profile = with_table(identity + "SQ_WAVES\n0,k,0,64,64,1\n");
  const auto ceilings = devices::ceilings_from_json(profile.devices.at(0).ceilings, "test");
  EXPECT_EQ(ceilings.levels.at(0).bytes_per_s, (devices::Figure{4200e9, 4100e9, 4300e9}));
  EXPECT_EQ(devices::level_ceiling(ceilings, Level::lds), 76000e9);
  EXPECT_EQ(devices::compute_ceiling(ceilings, "fp32", devices::Pipe::vector), 128000e9);
  EXPECT_EQ(devices::compute_ceiling(ceilings, "fp8", devices::Pipe::matrix), std::nullopt);
  EXPECT_EQ(ceilings.compute.back().operations_per_s.low, 800000e9);
  EXPECT_THAT(warning_ids(profile), IsEmpty());
}

TEST_F(AmdWorkload, DamagedCompanionsCostOnlyWhatTheyHeld) {
  folder.write("roofline.csv", "device,HBMBw,L2Bw,LDSBw\n0,fast,1,1\n");
  folder.write("sysinfo.csv", "ip_blocks,gpu_arch\n");
  const Profile profile = with_table(identity + "SQ_WAVES\n0,k,0,64,64,1\n");
  EXPECT_EQ(profile.launches.size(), 1);
  EXPECT_THAT(warning_ids(profile), ElementsAre("sysinfo-missing", "ceilings-unusable"));
}

TEST_F(AmdWorkload, AnEmptyPassIsReported) {
  folder.write("pmc_perf_0.csv", identity + "SQ_WAVES\n0,k,0,64,64,1\n");
  folder.write("pmc_perf_1.csv", "");
  EXPECT_THAT(warning_ids(read(folder.path())), ElementsAre("file-skipped"));
}

TEST_F(AmdWorkload, AMissingColumnIsNamed) {
  EXPECT_THAT([&] { with_table("Dispatch_ID,GPU_ID,Grid_Size,SQ_WAVES\n0,0,64,1\n"); },
              ThrowsMessage<support::UserError>(HasSubstr("Kernel_Name")));
}

TEST_F(AmdWorkload, ABadValueIsNamedByFileLineAndColumn) {
  EXPECT_THAT([&] { with_table(identity + "SQ_WAVES\n0,k,0,64,64,1\n1,k,0,64,64,many\n"); },
              ThrowsMessage<support::UserError>(
                  testing::AllOf(HasSubstr("pmc_perf.csv:3"), HasSubstr("SQ_WAVES"))));
}

}  // namespace
}  // namespace memroof::import::rocprof_compute
