// Recordings of programs as people write them. The true periods are those that the programs
// printed; the other truths are Nsight Compute's, or follow from the sizes of the arrays.

#include <gmock/gmock.h>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"

namespace memroof::cli {
namespace {

using harness::analyze_json;
using harness::ids_in;
using harness::kernel_named;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using Json = nlohmann::json;

std::string fixture(const std::string& name) {
  return harness::source_path("tests/fixtures/" + name + ".memroof.gz");
}

// These were sampled at HBM alone, or counted once for each shape.
std::string in_corpus(const std::string& name) {
  return harness::corpus_path("h100/" + name + ".memroof.gz");
}

std::string text_of(const std::string& path) { return harness::run_memroof({"analyze", path}).out; }

const Json& main_loop(const Json& report) {
  return report["steps"].at(report["verdict"]["step"].get<std::size_t>());
}

void expect_loop(const Json& report, double period_ns, double pct_of_peak) {
  EXPECT_NEAR(main_loop(report)["period_ns"], period_ns, 0.05 * period_ns);
  EXPECT_NEAR(report["verdict"]["hbm"]["pct_of_peak"], pct_of_peak, 3);
  double budget_ns = 0;
  for (const double part_ns : main_loop(report)["budget"]) budget_ns += part_ns;
  EXPECT_EQ(main_loop(report)["period_ns"], budget_ns);
}

double a_call(const Json& total, const Json& size) {
  return total.get<double>() / size["calls"].get<double>();
}

Json size_near(const Json& kernel, double call_ns) {
  return *std::ranges::min_element(kernel["sizes"], {}, [&](const Json& size) {
    return std::pair(size["set_up"].get<bool>(), std::abs(a_call(size["time_ns"], size) - call_ns));
  });
}

double read_by_a_call(const Json& size) {
  return a_call(size["traffic"]["hbm"]["read_bytes"], size);
}

void expect_no_saving_on_gemms(const Json& report) {
  for (const Json& kernel : report["kernels"]) {
    if (!kernel["name"].get<std::string>().starts_with("nvjet")) continue;
    EXPECT_TRUE(kernel["saving_ns"].is_null() || kernel["saving_ns"] == 0) << kernel["name"];
  }
}

constexpr const char* gemm = "256x128_64x4_1x2_h_bz_coopA_TNT";

TEST(RealPrograms, CompilationIsNotTheMainLoop) {
  REQUIRE_CORPUS();
  expect_loop(analyze_json({in_corpus("jax")}), 0.53e6, 66);
  expect_loop(analyze_json({in_corpus("llama-train-compile")}), 13.6e6, 47);
}

TEST(RealPrograms, TheMainLoopLeadsTheStepsThoughCompilingTakesLonger) {
  REQUIRE_CORPUS();
  const std::string text = harness::run_memroof({"analyze", in_corpus("jax")}).out;
  EXPECT_THAT(text, testing::ContainsRegex("\nSteps[^\n]*\n[^\n]*\n  [a-z]+ [0-9]+ +300 "));
}

TEST(RealPrograms, ACollectivesWaitsAreNoSizesOfWork) {
  REQUIRE_CORPUS();
  const std::string text =
      harness::run_memroof({"analyze", harness::corpus_path("amd/gfx950-training-rocprofv3-json")})
          .out;
  const std::string row = "\n  ncclDevKernel_Generic_1 ";
  ASSERT_THAT(text, testing::HasSubstr(row));
  EXPECT_EQ(text.find(row), text.rfind(row));
}

TEST(RealPrograms, ATrainingStepIsFoundInAnotherToolsTrace) {
  REQUIRE_CORPUS();
  const Json report =
      analyze_json({harness::corpus_path("h100/llama-train-h200.pt.trace.json.gz")});
  EXPECT_EQ(main_loop(report)["loop_steps"], 3);
  EXPECT_EQ(main_loop(report)["launches"], 3 * 411);
}

TEST(RealPrograms, GemmsAtTheTensorCeilingAreComputeBoundAndSaveNothing) {
  const Json report = analyze_json({fixture("h100/llama-train")});
  EXPECT_NEAR(main_loop(report)["period_ns"], 17.95e6, 0.05 * 17.95e6);
  EXPECT_LT(main_loop(report)["budget"]["unknown_ns"], 0.1 * 17.95e6);
  const Json widest = size_near(kernel_named(report, "320x128"), 705e3);
  EXPECT_EQ(widest["bound"], "compute");
  EXPECT_NEAR(widest["pipes"]["tensor_pct"], 88, 5);
  expect_no_saving_on_gemms(report);
}

TEST(RealPrograms, GemmsGetNoSavingOrAdviceOnCachesFromOtherCounters) {
  REQUIRE_CORPUS();
  expect_no_saving_on_gemms(analyze_json({in_corpus("llama-train")}));
  const Json report = analyze_json({in_corpus("llama-train-all-levels")});
  EXPECT_EQ(kernel_named(report, gemm)["bound"], "compute");
  EXPECT_THAT(ids_in(kernel_named(report, gemm)["findings"]), Not(Contains("l2-bound")));
}

TEST(RealPrograms, ExactModeCountsEachSizeOfWork) {
  const Json sums = kernel_named(analyze_json({fixture("h100/two-sizes-exact")}), "rowsum");
  EXPECT_NEAR(sums["traffic"]["hbm"]["read_bytes"], 60.4e9, 0.6e9);
  EXPECT_NEAR(sums["traffic"]["hbm"]["pct_of_peak"], 91, 3);
  EXPECT_EQ(sums["bound"], "hbm");

  const Json products = kernel_named(analyze_json({fixture("h200/llama-train-exact")}), gemm);
  // 4096 x 2048 and 2048 x 2048 values of two bytes.
  EXPECT_NEAR(read_by_a_call(size_near(products, 45e3)), 25.2e6, 1e6);
  // Nsight Compute has 138 MB for half of these, and 85 MB for the others.
  EXPECT_NEAR(read_by_a_call(size_near(products, 175e3)), 111.5e6, 6e6);
}

TEST(RealPrograms, AStoredCountStandsForNoOtherSize) {
  REQUIRE_CORPUS();
  const Json sums = kernel_named(analyze_json({in_corpus("two-sizes-exact")}), "rowsum");
  EXPECT_TRUE(size_near(sums, 350e3)["traffic"]["hbm"].is_null());
  EXPECT_EQ(size_near(sums, 44e3)["bound"], "hbm");
  const Json report = analyze_json({in_corpus("llama-train-exact")});
  for (const Json& kernel : report["kernels"]) {
    for (const Json& roof : kernel["roofs"])
      EXPECT_LT(roof["pct_of_roof"].get<double>(), 110) << kernel["name"];
  }
}

TEST(RealPrograms, TheDecodersCacheCopyHasItsOwnRowAndTheHostLimitsTheStep) {
  REQUIRE_CORPUS();
  const Json report = analyze_json({in_corpus("llama-decode")});
  const Json copy = size_near(kernel_named(report, "CatArrayBatchedCopy"), 105e3);
  EXPECT_NEAR(read_by_a_call(copy), 33.6e6, 1e6);
  EXPECT_NEAR(main_loop(report)["period_ns"], 6.3e6, 0.05 * 6.3e6);
  EXPECT_TRUE(main_loop(report)["host_limited"]);
  EXPECT_EQ(copy["saving_ns"].is_null() ? Json(0) : copy["saving_ns"], 0);
}

TEST(RealPrograms, ASaturatedKernelIsShownWithItsBytes) {
  REQUIRE_CORPUS();
  EXPECT_THAT(text_of(in_corpus("softmax-flawed")), HasSubstr("softmax: a call reads 3.22 GB"));
}

TEST(RealPrograms, ScatteredReadsAreNotTakenForTooFewInFlight) {
  const Json finding = analyze_json({fixture("h100/softmax-uncoal")})["findings"].at(0);
  EXPECT_THAT(finding["text"], HasSubstr("neighbouring addresses"));
  EXPECT_TRUE(finding["may_save_more"]);
  EXPECT_LE(finding["saving_pct_of_step"], 87);
}

TEST(RealPrograms, AGraphIsNamedAsWhyAKernelWasNotCounted) {
  REQUIRE_CORPUS();
  const Json report = analyze_json({in_corpus("softmax-graphonly-exact")});
  EXPECT_THAT(kernel_named(report, "softmax")["unknown"]["traffic.hbm"],
              HasSubstr("inside a graph"));
}

TEST(RealPrograms, TheSolverWaitsForPagesAndItsChemistryForFp64) {
  const Json report = analyze_json({fixture("h100/solver")});
  EXPECT_THROW(kernel_named(report, "setup_init"), std::exception);
  EXPECT_NEAR(main_loop(report)["period_ns"], 5.292e6, 0.05 * 5.292e6);
  EXPECT_EQ(report["findings"].at(0)["id"], "page-migration");
  const Json& chemistry = kernel_named(report, "chemistry");
  EXPECT_EQ(chemistry["bound"], "compute");
  EXPECT_NEAR(chemistry["pipes"]["fp64_pct"], 96, 5);
  EXPECT_EQ(chemistry["saving_ns"], 0);
}

TEST(RealPrograms, AKernelThatLoadsNoArrayGetsNoAdviceOnLoads) {
  REQUIRE_CORPUS();
  const Json report = analyze_json({in_corpus("solver-exact"), "--whole-run"});
  EXPECT_THAT(ids_in(kernel_named(report, "setup_init")["findings"]),
              Not(Contains("poor-coalescing")));
}

TEST(RealPrograms, APersistentKernelSaturatesHbmWhileItStreams) {
  REQUIRE_CORPUS();
  const Json first = analyze_json({in_corpus("phases")})["kernels"][0]["sizes"][0]["phases"].at(0);
  EXPECT_NEAR(first["hbm"]["pct_of_peak"], 96, 3);
  const Json within = analyze_json({in_corpus("phases"), "--from", "2ms", "--to", "5ms"});
  EXPECT_NEAR(within["verdict"]["hbm"]["pct_of_peak"], 96, 3);
}

TEST(RealPrograms, AGemmOnTheMatrixUnitsIsNotSentToThem) {
  REQUIRE_CORPUS();
  const std::string text = text_of(harness::corpus_path("amd/mi325x-gemm-bf16"));
  EXPECT_THAT(text, HasSubstr("Arithmetic limits"));
  EXPECT_THAT(text, Not(HasSubstr("or the matrix units")));
}

TEST(RealPrograms, GraphsLaunchedFromTheDeviceAreWarnedOf) {
  EXPECT_THAT(ids_in(analyze_json({fixture("h100/device-graph")})["warnings"]),
              Contains("device-graphs"));
}

}  // namespace
}  // namespace memroof::cli
