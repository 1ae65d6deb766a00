#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"

namespace memroof::bench_command_test {
namespace {

using harness::expect_refusal;
using nlohmann::json;
using testing::HasSubstr;

// The runs share the driver's cache of built kernels, which is most of their time.
harness::Outcome bench(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "bench");
  arguments.insert(arguments.end(), {"--backend", "opencl"});
  const auto cache = harness::memroof_program().parent_path().parent_path() / "pocl-cache";
  return harness::run_memroof(arguments, {{"POCL_CACHE_DIR", cache}});
}

#define REQUIRE_OPENCL(outcome)                                                                \
  if (testing::Value((outcome).err, testing::ContainsRegex("no driver offers|built without"))) \
  GTEST_SKIP() << (outcome).err

TEST(Bench, WritesACeilingsFileWithSpreadsAndReasons) {
  const harness::TempFolder folder;
  const auto outcome = bench({"--buffer", "1MiB", "-o", folder / "c.json"});
  REQUIRE_OPENCL(outcome);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Latency when idle"));
  EXPECT_THAT(outcome.err, HasSubstr("not cached (--buffer was given)"));

  json file = json::parse(harness::read_file(folder / "c.json"));
  EXPECT_EQ(file["version"], 1);
  EXPECT_EQ(file["working_sets"].size(), 15);  // 8 KiB to 1 MiB, two sizes for each doubling
  EXPECT_EQ(file["latency_by_working_set"].size(), 15);
  EXPECT_EQ(file["transfers"].size(), 7);
  EXPECT_TRUE(file["hbm_mixes"].empty());
  EXPECT_THAT(file["unknown"]["hbm_mixes"].get<std::string>(), HasSubstr("raise --buffer"));
  json peak = file["compute"][0]["operations_per_s"];
  EXPECT_TRUE(peak["low"] > 0 && peak["low"] <= peak["value"] && peak["value"] <= peak["high"]);
  EXPECT_GE(peak["samples"], 3);
}

TEST(Bench, LaplacianReportsNeededBytesOverTime) {
  const auto outcome = bench(
      {"laplacian", "--size", "20X10x5", "--type", "FP32", "--rung", "plain", "--format", "json"});
  REQUIRE_OPENCL(outcome);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  json report = json::parse(outcome.out);
  EXPECT_EQ(report["needed_read_bytes"], 4 * (1000 - 8 - 4 * 18 - 4 * 8 - 4 * 3));
  EXPECT_EQ(report["needed_write_bytes"], 4 * 18 * 8 * 3);
  json rung = report["rungs"][0];
  EXPECT_NEAR(
      rung["effective_bytes_per_s"]["value"].get<double>() * rung["time_ns"].get<double>() / 1e9,
      3504 + 1728, 1e-6);
  EXPECT_TRUE(rung["fetch_efficiency_pct"].is_null());
  EXPECT_TRUE(report["unknown"].contains("rungs.fetch_efficiency_pct"));
}

TEST(Bench, GemmRunsTheTileThatWasAskedFor) {
  const auto outcome = bench({"gemm", "--m", "3", "--n", "40", "--k", "136", "--tile", "8,32,64",
                              "--stages", "3", "--split-k", "2"});
  REQUIRE_OPENCL(outcome);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("3x40x136 +8,32,64 +3 +2 "));
  EXPECT_THAT(outcome.out, HasSubstr("Weights this small may have been read from cache"));
}

TEST(Bench, RefusesArgumentsThatCannotBeMeant) {
  for (const char* size : {"512,512", "9999999999"}) {
    expect_refusal(bench({"laplacian", "--size", size}), "--size takes three whole numbers");
  }
  for (const char* size : {"0,4,4", "1.5,4,4", "4,4,4,", "", "1,024,024"}) {
    expect_refusal(bench({"laplacian", "--size", size}), "--size takes whole numbers above zero");
  }
  expect_refusal(bench({"laplacian", "--type", "f16"}), "must be f64 or f32");
  expect_refusal(bench({"gemm", "--tile", "32"}), "--tile takes three whole numbers");
  expect_refusal(bench({"--buffer", "1kB"}), "--buffer must be from 1MiB");
  expect_refusal(bench({"-o", "/no/such/folder/c.json"}), "/no/such/folder");
}

TEST(Bench, SaysWhyNeitherBackEndWorks) {
  const harness::TempFolder no_drivers;
  const auto outcome = harness::run_memroof(
      {"bench"}, {{"CUDA_VISIBLE_DEVICES", ""}, {"OCL_ICD_VENDORS", no_drivers.path()}});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("cannot use CUDA: .*; and cannot use OpenCL: "));
}

}  // namespace
}  // namespace memroof::bench_command_test
