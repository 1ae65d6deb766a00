// Real Nsight Compute files, against totals worked out from their rows with decimal arithmetic.

#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "support/text.hpp"

namespace memroof::cli::ncu_corpus_test {

using nlohmann::json;

// Over all kernels; empty if any lacks the figure.
std::optional<double> total(const json& report, const char* pointer) {
  double sum = 0;
  for (const auto& kernel : report.at("kernels")) {
    const json::json_pointer place(pointer);
    if (!kernel.contains(place) || kernel.at(place).is_null()) return std::nullopt;
    sum += kernel.at(place).get<double>();
  }
  return sum;
}

// The report has no sector counts, so these come from an export.
double exported_total(const std::string& file, std::string_view counter) {
  const harness::TempFolder folder;
  harness::run_memroof({"export", file, "--format", "csv", "-o", folder.path()});
  const auto text = harness::read_file(folder / "counters.csv");
  const auto lines = support::split(support::trimmed(text), '\n');
  const auto names = support::split(lines.front(), ',');
  const auto column = std::ranges::find(names, counter) - names.begin();
  double sum = 0;
  for (const auto line : std::span(lines).subspan(1))
    sum += std::stod(std::string(support::split(line, ',').at(column)));
  return sum;
}

std::optional<double> measured(const std::string& file, const json& report,
                               std::string_view quantity) {
  static const std::map<std::string_view, const char*> pointers = {
      {"kernel_count", "/calls"},           {"total_duration_ns", "/time_ns"},
      {"dram_bytes", "/traffic/hbm/bytes"}, {"dram_bytes_from_throughput", "/traffic/hbm/bytes"},
      {"l2_bytes", "/traffic/l2/bytes"},    {"l1_bytes", "/traffic/l1/bytes"},
      {"fp64_flops", "/flops/fp64"},        {"fp32_flops", "/flops/fp32"}};
  if (quantity == "global_load_sectors")
    return exported_total(file, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum");
  if (quantity == "global_store_sectors")
    return exported_total(file, "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum");
  if (quantity != "distinct_kernel_names") return total(report, pointers.at(quantity));
  std::set<std::string> names;
  for (const auto& kernel : report.at("kernels"))
    names.insert(kernel.at("name").get<std::string>());
  return names.size();
}

TEST(NcuCorpus, EveryPublicFileGivesItsExpectedValues) {
  REQUIRE_CORPUS();
  const auto expected = harness::read_file(harness::corpus_path("nvidia-public/expected.csv"));
  std::map<std::string, json> reports;
  for (const auto line : support::split(expected, '\n')) {
    if (!line.starts_with("ncu-")) continue;
    SCOPED_TRACE(line);
    const auto fields =
        support::split(support::trimmed(line), ',');  // file,quantity,value,tolerance
    const std::string file = harness::corpus_path("nvidia-public") / fields.at(0);
    if (fields.at(1) == "kernel_count" && fields.at(2) == "0") {
      const auto outcome = harness::run_memroof({"analyze", file});
      EXPECT_EQ(outcome.status, 2);
      EXPECT_THAT(outcome.err, testing::HasSubstr("has no table of kernels"));
      continue;
    }
    if (!reports.contains(file)) reports[file] = harness::analyze_json({file});
    const auto value = measured(file, reports[file], fields.at(1));
    if (fields.at(2) == "unknown") {
      EXPECT_EQ(value, std::nullopt);
    } else {
      const double wanted = std::stod(std::string(fields.at(2)));
      EXPECT_NEAR(value.value_or(-1), wanted, wanted * std::stod(std::string(fields.at(3))));
    }
  }
  EXPECT_GE(reports.size(), 11);
}

json h200_report(const char* file) {
  return harness::analyze_json({harness::corpus_path("h200") / file});
}

// read_1g reads 2^30 bytes. The details page gives only a rate, to three digits.
TEST(NcuCorpus, EveryLayoutShowsTheKnownTraffic) {
  REQUIRE_CORPUS();
  for (const auto* file :
       {"ncu-known-warm-raw.csv", "ncu-known-full-raw.csv", "ncu-known-full-details.csv"}) {
    const auto report = h200_report(file);
    const auto& kernel = harness::kernel_named(report, "read_1g");
    const auto& hbm = kernel.at("traffic").at("hbm");
    const double bytes = hbm.at(hbm.at("read_bytes").is_null() ? "bytes" : "read_bytes");
    EXPECT_NEAR(bytes / kernel.at("calls").get<double>(), 0x1p30, 0.02 * 0x1p30) << file;
  }
}

// Six steps must read 4,026,531,840 bytes each; setting up reads a little more.
TEST(NcuCorpus, TheGzippedDecodeRunHoldsItsSixSteps) {
  REQUIRE_CORPUS();
  const auto report = h200_report("ncu-decode-raw.csv.gz");
  EXPECT_EQ(total(report, "/calls"), 706);  // the file's rows
  EXPECT_THAT(total(report, "/traffic/hbm/read_bytes").value_or(0) / 4'026'531'840,
              testing::AllOf(testing::Gt(6), testing::Lt(7.5)));
}

}  // namespace memroof::cli::ncu_corpus_test
