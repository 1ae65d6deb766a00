// Real OpenCL programs, the real loader and the real layer, on PoCL.

#include <gmock/gmock.h>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"

namespace memroof::cli {
namespace {

class RecordOpencl : public testing::Test {
 protected:
  void SetUp() override {
    if (root.empty() || !std::filesystem::exists(pocl)) GTEST_SKIP() << "needs OpenCL and PoCL";
  }

  harness::Outcome record(std::vector<std::string> command) {
    command.insert(command.begin(), {"record", "-fo", profile, "--"});
    return harness::run_memroof(command, environment);
  }

  static bool has(const std::string& program) {
    return harness::run({"sh", "-c", "command -v " + program}).status == 0;
  }

  // "<count> <bytes>" for each kind and direction.
  [[nodiscard]] std::map<std::string, std::string> transfers() const {
    const auto report = harness::analyze_json({profile});
    std::map<std::string, std::string> found;
    for (const auto& row : report["transfers"]) {
      found[row["kind"].get<std::string>() + " " + row["direction"].get<std::string>()] =
          row["count"].dump() + " " + row["bytes"].dump();
    }
    for (const auto& row : report["fills"]) {
      found["fill"] = row["count"].dump() + " " + row["bytes"].dump();
    }
    return found;
  }

  const std::filesystem::path root = OPENCL_PROGRAMS_ROOT;
  const std::string example = root / "examples/opencl_traffic";
  const std::string pocl = "/etc/OpenCL/vendors/pocl.icd";
  const harness::TempFolder folder;
  const std::string profile = folder / "run.memroof";
  harness::Environment environment{{"OCL_ICD_VENDORS", pocl},
                                   {"POCL_CACHE_DIR", root / "tests/pocl-cache"},
                                   {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                   {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}};
};

TEST_F(RecordOpencl, EveryKindOfTransferIsSizedAndTheProgramCannotTell) {
  const std::string program = root / "tests/opencl_commands";
  const auto plain = harness::run({program}, environment);
  EXPECT_THAT(plain.out, testing::HasSubstr("-7 0 0 flags 0 list 0"));  // no profiling, no list
  EXPECT_EQ(record({program}).out, plain.out);
  auto found = transfers();
  EXPECT_EQ(found["copy h2d"], "6 31108");  // 1000 + 100 + 8 + 3 x 10,000
  EXPECT_EQ(found["copy d2h"], "3 2216");
  EXPECT_EQ(found["copy d2d"], "3 3324");
  EXPECT_EQ(found["fill"], "2 4032");
  EXPECT_EQ(found["map d2h"], "1 0");  // PoCL maps in place
  EXPECT_EQ(found["unmap h2d"], "1 0");
}

TEST_F(RecordOpencl, KernelsHaveShapesAndCommandsLieInsideTheirBlockingCalls) {
  ASSERT_EQ(record({example, "1", "3"}).status, 0);
  const auto report = harness::analyze_json({profile});
  const auto& kernel = harness::kernel_named(report, "scale");
  EXPECT_EQ(kernel["calls"], 3);
  EXPECT_EQ(kernel["shapes"][0]["grid"].dump(), "[256,1,1]");
  EXPECT_EQ(kernel["shapes"][0]["block"].dump(), "[256,1,1]");
  EXPECT_TRUE(report["losses"].empty());
  EXPECT_FALSE(report["transfers"].empty());
  for (const auto& copy : report["transfers"]) EXPECT_GE(copy["api_ns"], copy["device_ns"]);
  // PoCL's clock counts from boot, and the host's from 1970.
  const double origin_s = std::stod(report["runs"][0]["clock_origin_ns"].get<std::string>()) / 1e9;
  EXPECT_NEAR(origin_s, static_cast<double>(std::time(nullptr)), 600);
}

// It writes, and reads, twice with 20 timed rounds and one to warm up.
TEST_F(RecordOpencl, ClpeaksTransfersAreAllThere) {
  if (!has("clpeak")) GTEST_SKIP() << "needs clpeak";
  environment["POCL_MEMORY_LIMIT"] = "1";  // GiB, which makes its buffer 128 MiB
  ASSERT_EQ(record({"clpeak", "--transfer-bandwidth"}).status, 0);
  auto found = transfers();
  const std::string issued = "42 " + std::to_string(std::uint64_t{42} << 27);
  EXPECT_EQ(found["copy h2d"], issued);
  EXPECT_EQ(found["copy d2h"], issued);
  EXPECT_EQ(found["map d2h"], "80 0");
  EXPECT_EQ(found["unmap h2d"], "80 0");
}

TEST_F(RecordOpencl, FourMpiRanksMergeAndShowTheirImbalanceWhicheverLauncherIsFirst) {
  if (!has("mpirun")) GTEST_SKIP() << "needs Open MPI";
  const std::vector<std::string> mpirun{"mpirun", "--oversubscribe", "-n", "4"};
  const std::vector<std::string> app{"sh", "-c", "exec $0 1 $((OMPI_COMM_WORLD_RANK + 1))",
                                     example};
  const auto expect_merged = [&](const std::string& input) {
    const auto report = harness::analyze_json({input});
    EXPECT_EQ(report["processes"].size(), 4);
    EXPECT_EQ(report["devices"].size(), 1);
    EXPECT_EQ(harness::kernel_named(report, "scale")["calls"], 1 + 2 + 3 + 4);
    const auto& launches = report["imbalance"]["launches"];
    EXPECT_EQ(launches["most_rank"], 3);
    EXPECT_NEAR(launches["excess_pct"], 60, 1e-6);  // 8 against a mean of 5
    EXPECT_THAT(harness::run_memroof({"analyze", input}).out, testing::HasSubstr("across 4 ranks"));
  };
  auto inside = mpirun;
  inside.insert(inside.end(),
                {harness::memroof_program(), "record", "-o", folder / "run-%h-%r.memroof", "--"});
  inside.insert(inside.end(), app.begin(), app.end());
  const auto outcome = harness::run(inside, environment);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_merged(folder.path());

  auto outside = mpirun;
  outside.insert(outside.end(), app.begin(), app.end());
  ASSERT_EQ(record(outside).status, 0);
  expect_merged(profile);
}

TEST_F(RecordOpencl, OnAmdTheLayersTraceGetsRocprofsCounters) {
  environment.insert(
      {{"PATH", harness::source_path("tests/fixtures/rocprofv3/bin").string() + ":/usr/bin:/bin"},
       {"MEMROOF_AMD_ARCH", "gfx942"},
       {"REPLAY_ARCH", "gfx942"},
       {"REPLAY_LOG", folder / "log"},
       {"REPLAY_TABLE",
        folder.write("table.csv",
                     "Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,Start_Timestamp,"
                     "End_Timestamp,TCC_EA0_RDREQ_sum,TCC_EA0_RDREQ_32B_sum,TCC_BUBBLE_sum,"
                     "TCC_EA0_WRREQ_sum,TCC_EA0_WRREQ_64B_sum\n"
                     "1,sum_quads.kd,65536,256,1000,2000,16384,0,0,0,0\n"
                     "2,scale.kd,65536,256,3000,4000,16384,0,0,16384,16384\n")}});
  std::vector<std::string> command{"record", "--levels", "hbm", "-o", profile, example, "1", "1"};
  // The sanitizers' symbolizer would inherit the preloaded library, and crash on its runtime.
  if (harness::memroof_is_sanitized()) command.insert(command.begin() + 1, "--no-sites");
  const auto outcome = harness::run_memroof(command, environment);
  const auto scale = harness::kernel_named(harness::analyze_json({profile}), "scale");
  EXPECT_EQ(scale["calls"], 1) << outcome.err;
  EXPECT_EQ(scale["traffic"]["hbm"]["write_bytes"], 16384 * 64);
  EXPECT_EQ(transfers()["copy h2d"], "1 1048576");
}

TEST_F(RecordOpencl, DoctorListsDevicesAndNoticesALoaderThatIgnoresLayers) {
  EXPECT_THAT(harness::run_memroof({"doctor"}, environment).out,
              testing::ContainsRegex("ok +OpenCL device.*ok +OpenCL layer"));
  environment["LD_LIBRARY_PATH"] = root / "tests/layerless";
  EXPECT_THAT(harness::run_memroof({"doctor"}, environment).out,
              testing::ContainsRegex("fail +OpenCL layer.*OPENCL_LAYERS"));
}

}  // namespace
}  // namespace memroof::cli
