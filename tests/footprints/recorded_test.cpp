// Both runs of real programs on an H200.

#include <gmock/gmock.h>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"

namespace memroof {
namespace {

using harness::kernel_named;
using nlohmann::json;
using testing::HasSubstr;

constexpr double mib = 1 << 20;

std::string fixture(const std::string& name) {
  return harness::source_path("tests/fixtures/h200/footprints/" + name + ".memroof.gz");
}

json report_on(const std::string& name) { return harness::analyze_json({fixture(name)}); }

std::pair<double, double> mib_a_call(const json& report, std::string_view kernel) {
  const json& footprint = kernel_named(report, kernel)["footprint"];
  const double calls = footprint["calls"];
  return {footprint["read_bytes"].get<double>() / calls / mib,
          footprint["write_bytes"].get<double>() / calls / mib};
}

std::string evidence_of(const json& report, std::string_view kernel) {
  for (const json& finding : kernel_named(report, kernel)["findings"]) {
    if (finding["id"] == "excess-traffic") return finding["evidence"];
  }
  return {};
}

std::map<std::string, json> findings_by_part(const json& report, std::string_view id) {
  std::map<std::string, json> found;
  for (const json& finding : report["findings"]) {
    if (finding["id"].get<std::string>() == id) found.emplace(finding["place"]["part"], finding);
  }
  return found;
}

TEST(RecordedFootprints, EqualTheArithmeticOfKnownTraffic) {
  const json report = report_on("known-traffic");
  EXPECT_EQ(mib_a_call(report, "copy_1g"), std::pair(1024.0, 1024.0));
  EXPECT_EQ(mib_a_call(report, "reread_l2"), std::pair(8.0, 0.0));
  EXPECT_EQ(mib_a_call(report, "read_strided"), std::pair(256.0, 0.0));
  // A row of 2,048 doubles is 1/64 MiB. Only the four edges along x are not read.
  EXPECT_EQ(mib_a_call(report, "laplacian_wide"),
            std::pair((2048 * 32 - 4) / 64.0, 2046 * 30 / 64.0));
}

TEST(RecordedFootprints, ShowAStencilsWasteAndNoneInACopy) {
  const json report = report_on("known-traffic");
  const json& stencil = kernel_named(report, "laplacian_wide")["efficiency"];
  EXPECT_EQ(stencil["method"], "measured");
  // Nsight Compute counts 3,022 MB.
  EXPECT_NEAR(stencil["fetch_efficiency_pct"].get<double>(), 100 * 1073.7 / 3022, 1);
  EXPECT_THAT(evidence_of(report, "read_strided"), HasSubstr("use 25% of each sector"));
  EXPECT_THAT(kernel_named(report, "copy_1g")["findings"], testing::IsEmpty());
  for (const char* kernel :
       {"copy_64m", "read_16m", "read_1g", "reread_l2", "fill_1g", "laplacian_512"})
    EXPECT_EQ(evidence_of(report, kernel), "") << kernel;
}

TEST(RecordedFootprints, CoverEveryKindOfAccessInAGraph) {
  const json report = report_on("accesses-graph");
  EXPECT_EQ(mib_a_call(report, "gather"), std::pair(32.0, 4.0));
  EXPECT_EQ(mib_a_call(report, "histogram"), std::pair(128 + 1 / 16.0, 1 / 16.0));
  EXPECT_EQ(mib_a_call(report, "async_copy"), std::pair(128.0, 128.0));
  EXPECT_EQ(mib_a_call(report, "bulk_copy"), std::pair(128.0, 128.0));
  for (const char* kernel : {"tensor_map_copy", "texture_copy"}) {
    EXPECT_TRUE(kernel_named(report, kernel)["footprint"].is_null());
    EXPECT_TRUE(kernel_named(report, kernel)["efficiency"]["needed_bytes"].is_null());
  }
  const auto unread = findings_by_part(report, "unread-writes");
  ASSERT_EQ(unread.size(), 1);
  const json& fill = unread.begin()->second;
  EXPECT_EQ(fill["saved_bytes"].get<double>() / fill["figures"]["calls"].get<double>(), 128 * mib);
}

TEST(RecordedFootprints, NameTheLinesAndTheBufferAtFault) {
  EXPECT_THAT(
      evidence_of(report_on("softmax-thrice"), "softmax"),
      testing::ContainsRegex(
          "tensor from softmax.py:40 #. 3 times, at softmax.py:15, softmax.py:17, softmax.py:19"));
  EXPECT_THAT(
      evidence_of(report_on("solver"), "scale_by_material"),
      HasSubstr(
          "loads at solver.cu:40 use 25% of each sector of the 537 MB array from solver.cu:68"));
}

// The first call waits for pages to migrate, and takes three times as long as the other 99.
TEST(RecordedFootprints, TheGainAtTheRoofIsThatOfTheCallsWithNeeds) {
  const json report = report_on("solver");
  const json& efficiency = kernel_named(report, "add_source")["efficiency"];
  EXPECT_NEAR(efficiency["speedup_from_saturation"],
              90 / efficiency["effective_pct_of_peak"].get<double>(), 0.03);
}

TEST(RecordedFootprints, AStencilIsNotFusedWithItsNeighbours) {
  EXPECT_THAT(findings_by_part(report_on("solver"), "fusion"), testing::IsEmpty());
}

TEST(RecordedFootprints, FusingAnOptimiserLeavesSevenPassesOverItsWeights) {
  const json report =
      harness::analyze_json({fixture("llama-train"), fixture("llama-train-footprints")});
  const auto fusions = findings_by_part(report, "fusion");
  // It reads weights, gradients and two moments, and writes all but the gradients, in bf16.
  constexpr double weights =
      2 * 32000 * 2048 + 2 * (2 * 2048 * 2048 + 2 * 2048 * 512 + 3 * 2048 * 8192) + 5 * 2048;
  const double steps = report["steps"][report["verdict"]["step"].get<std::size_t>()]["count"];
  EXPECT_NEAR(fusions.at("AdamW")["figures"]["kept_bytes"].get<double>() / steps, 7 * 2 * weights,
              0.01 * 7 * 2 * weights);
  std::vector<std::string> first_parts(3);
  for (std::size_t at = 0; at < 3; ++at)
    first_parts[at] =
        report["findings"][report["advice"][at]["findings"][0].get<std::size_t>()]["place"]["part"];
  EXPECT_THAT(first_parts, testing::ElementsAre("AdamW", "LlamaRMSNorm", "ForCausalLMLoss"));
  const json& product = kernel_named(report, "nvjet");
  EXPECT_TRUE(product["footprint"].is_null());
  EXPECT_EQ(product["efficiency"]["method"], "modelled");
}

TEST(RecordedFootprints, AreSuggestedOnlyWhereThereAreNone) {
  const auto is_suggested = [](const json& report) {
    return std::ranges::count(harness::ids_in(report["notes"]), "footprints-suggested") > 0;
  };
  EXPECT_TRUE(is_suggested(report_on("llama-train")));
  EXPECT_FALSE(is_suggested(report_on("solver")));
  EXPECT_THAT(harness::run_memroof({"analyze", "--by", "buffer", fixture("llama-train")}).err,
              HasSubstr("record --footprint"));
}

TEST(RecordedFootprints, BuffersAreShownAndCompared) {
  // In each step, 8 bytes of each of its 8 Mi cells lie in a sector of their own.
  const std::string row = "537 MB array from solver.cu:68 +268 MB";
  EXPECT_THAT(harness::run_memroof({"analyze", "--by", "buffer", fixture("solver")}).out,
              testing::ContainsRegex(row));
  EXPECT_THAT(harness::run_memroof(
                  {"diff", "--all", "--by", "buffer", fixture("solver"), fixture("solver")})
                  .out,
              testing::ContainsRegex(row + " +268 MB"));
}

TEST(RecordedFootprints, SurviveTheCsvLayoutAsDoTheSitesOfCopies) {
  const harness::TempFolder folder;
  ASSERT_EQ(
      harness::run_memroof({"export", fixture("solver"), "--format", "csv", "-o", folder / "csv"})
          .status,
      0);
  const json before = report_on("solver");
  const json after = harness::analyze_json({folder / "csv"});
  EXPECT_EQ(after["buffers"], before["buffers"]);
  EXPECT_EQ(after["sites"].size(), before["sites"].size());
  EXPECT_EQ(kernel_named(after, "jacobi")["footprint"],
            kernel_named(before, "jacobi")["footprint"]);
}

}  // namespace
}  // namespace memroof
