// Kernels whose source says what their trouble is.

#include <gmock/gmock.h>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace memroof::cli::diagnosis_tests {

using harness::analyze_json;
using harness::ids_in;
using harness::kernel_named;
using nlohmann::json;
using testing::Contains;
using testing::Each;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

void expect_known_traffic_diagnoses(const json& report) {
  const auto findings = [&](const char* name) {
    return ids_in(kernel_named(report, name)["findings"]);
  };
  EXPECT_EQ(kernel_named(report, "reread_l2")["bound"], "l2");
  EXPECT_THAT(findings("reread_l2"), Contains("intensity-order-normal"));
  EXPECT_EQ(kernel_named(report, "read_strided")["bound"], "hbm");
  EXPECT_THAT(findings("read_strided"), Contains("intensity-order-inverted"));
  EXPECT_EQ(kernel_named(report, "fma_fp64")["bound"], "compute");
  EXPECT_NEAR(kernel_named(report, "fma_fp64")["intensity"]["l2"], 128, 2);
  for (const char* name : {"copy_1g", "read_1g"}) {
    EXPECT_EQ(kernel_named(report, name)["bound"], "hbm");
    EXPECT_THAT(findings(name), IsEmpty()) << name;
  }
  for (const char* name : {"copy_64m", "fill_1g"}) {
    EXPECT_THAT(findings(name), Each(Not(StartsWith("intensity-order")))) << name;
  }
}

json amd_kernel(const std::string& folder) {
  return analyze_json({harness::corpus_path("amd/" + folder)})["kernels"][0];
}

TEST(Diagnosis, KnownTrafficWithWarmCaches) {
  expect_known_traffic_diagnoses(
      analyze_json({harness::source_path("tests/fixtures/h200/ncu-known-warm-raw.csv.gz")}));
}

TEST(Diagnosis, KnownTrafficInExactMode) {
  const json report =
      analyze_json({harness::source_path("tests/fixtures/h100/known-exact.memroof.gz")});
  expect_known_traffic_diagnoses(report);
  EXPECT_THAT(ids_in(kernel_named(report, "read_strided")["findings"]),
              Contains("poor-coalescing"));
  EXPECT_EQ(kernel_named(report, "reread_l2")["traffic"]["hbm"]["write_bytes"], 0);
}

TEST(Diagnosis, KnownTrafficWithTheFullCounterSet) {
  REQUIRE_CORPUS();
  const json report = analyze_json({harness::corpus_path("h200/ncu-known-full-raw.csv")});
  expect_known_traffic_diagnoses(report);
  EXPECT_EQ(kernel_named(report, "read_strided")["findings"][0]["id"], "poor-coalescing");
}

TEST(Diagnosis, KnownTrafficFromSamplesOfEveryLevel) {
  const json report = analyze_json(
      {harness::source_path("tests/fixtures/h200/known-levels-200us"), "--device", "h200"});
  const json reread = kernel_named(report, "reread_l2");
  EXPECT_EQ(reread["roofs"][0]["bound"], "l2");
  // At two thirds of L2's peak, the compute pipes, which this recording lacks, might be nearer.
  EXPECT_TRUE(reread["bound"].is_null());
  EXPECT_THAT(ids_in(kernel_named(report, "copy_1g")["findings"]), IsEmpty());
}

TEST(Diagnosis, VectorCopyShowsNeitherReuseNorInversion) {
  REQUIRE_CORPUS();
  for (const char* folder : {"mi100-vcopy", "mi200-vcopy", "mi200-vcopy-roof-only", "mi300a-vcopy",
                             "mi300x-vcopy", "mi300x-vcopy-broken-timestamps",
                             "mi300x-vcopy-l2-only", "mi300x-vcopy-rocpd-long", "mi350-vcopy"}) {
    const auto findings = ids_in(amd_kernel(folder)["findings"]);
    EXPECT_THAT(findings, Each(Not(StartsWith("intensity-order")))) << folder;
    EXPECT_THAT(findings, Not(Contains("poor-coalescing"))) << folder;
  }
}

TEST(Diagnosis, AmdMicrobenchmarks) {
  REQUIRE_CORPUS();
  const auto findings = [](const std::string& name) {
    return ids_in(amd_kernel("mi300x-ubench-" + name)["findings"]);
  };
  EXPECT_THAT(findings("coalesced"), testing::ElementsAre("launch-bound"));
  EXPECT_EQ(findings("uncoalesced").at(0), "poor-coalescing");
  EXPECT_THAT(findings("l2-high-hit"), Contains("intensity-order-normal"));
  EXPECT_THAT(findings("l2-high-hit"), Not(Contains("poor-coalescing")));
  EXPECT_EQ(findings("l2-low-hit").at(0), "poor-coalescing");
  EXPECT_THAT(findings("l2-low-hit"), Not(Contains("intensity-order-normal")));
}

TEST(Diagnosis, RooflineCsvGivesTheCeilings) {
  REQUIRE_CORPUS();
  const json hbm = amd_kernel("mi200-vcopy")["traffic"]["hbm"];
  EXPECT_NEAR(hbm["pct_of_ceiling"], hbm["bytes_per_s"].get<double>() / 1389e7, 0.1);
}

TEST(Diagnosis, EveryReportFitsThePage) {
  REQUIRE_CORPUS();
  for (const char* group : {"amd", "h200", "nvidia-public"}) {
    int reports = 0;
    for (const auto& entry : std::filesystem::directory_iterator(harness::corpus_path(group))) {
      const auto text = harness::run_memroof({"analyze", "--all", "--detail", entry.path()});
      if (text.status == 2) continue;  // not a profile, which the importers' tests settle
      SCOPED_TRACE(entry.path());
      EXPECT_EQ(text.status, 0);
      EXPECT_THAT(support::split(text.out, '\n'), Each(testing::SizeIs(testing::Le(100))));
      ++reports;
    }
    EXPECT_GT(reports, 0) << group;
  }
}

}  // namespace memroof::cli::diagnosis_tests
