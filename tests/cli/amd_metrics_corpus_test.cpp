// `memroof analyze` on AMD's recordings, against ROCm Compute Profiler's figures and sums taken
// straight from the raw columns. docs/reference/amd-differences.md gives the reason for each
// departure.

#include <gmock/gmock.h>

#include <map>
#include <optional>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "support/text.hpp"

namespace memroof::amd_metrics_corpus {
namespace {

using nlohmann::json;

struct Expected {
  std::string dispatch, section, metric;
  std::optional<double> value;
  std::string unit;
  std::optional<double> peak;
  std::string note;

  [[nodiscard]] bool says(std::string_view words) const {
    return note.find(words) != std::string::npos;
  }
  [[nodiscard]] double number_after(std::string_view words) const {
    return std::stod(note.substr(note.rfind(words) + words.size()));
  }
};

std::string folder_of(const std::string& name) { return harness::corpus_path("amd/" + name); }

std::vector<Expected> expected_rows(const std::string& name) {
  const auto number = [](std::string_view cell) {
    return cell.empty() ? std::nullopt : std::optional(std::stod(std::string(cell)));
  };
  const std::string text = harness::read_file(folder_of(name) + "/expected.csv");
  std::vector<Expected> rows;
  for (const std::string_view line : support::split(text, '\n')) {
    const auto cells = support::split(support::trimmed(line), ',');
    if (cells.size() != 8 || cells[0] == "dispatch") continue;
    rows.push_back({std::string(cells[0]), std::string(cells[1]), std::string(cells[2]),
                    number(cells[3]), std::string(cells[4]), number(cells[5]),
                    std::string(cells[7])});
  }
  return rows;
}

// One analysis for each input and dispatch.
const json& report_for(const std::string& name, const Expected& row) {
  static std::map<std::vector<std::string>, json> reports;
  std::vector<std::string> arguments = {folder_of(name)};
  if (row.section == "Independent" && row.note.ends_with(".csv")) arguments[0] += "/" + row.note;
  if (row.dispatch != "all") arguments.insert(arguments.end(), {"--dispatch", row.dispatch});
  if (!reports.contains(arguments)) reports[arguments] = harness::analyze_json(arguments);
  return reports[arguments];
}

json row_labelled(const json& kernel, const std::string& label) {
  for (const json& row : kernel.at("speed_of_light")) {
    if (row.at("label") == label) return row;
  }
  return {{"value", nullptr}, {"peak", nullptr}, {"unit", "no such row"}};
}

void expect_near(const json& ours, std::optional<double> theirs, double tolerance = 0.005) {
  if (!theirs) {
    EXPECT_TRUE(ours.is_null()) << ours;
    return;
  }
  ASSERT_TRUE(ours.is_number());
  EXPECT_NEAR(ours.get<double>(), *theirs, tolerance * *theirs);
}

// The peer's memory chart holds, in whole percent, the hit rates that include duplicate misses.
void expect_chart_hit_rate(const std::vector<Expected>& rows, const Expected& row,
                           const json& ours) {
  const std::string twin = row.metric == "L1I Hit Rate" ? "IL1 Hit" : "sL1D Hit";
  const auto chart = std::ranges::find_if(rows, [&](const Expected& other) {
    return other.dispatch == row.dispatch && other.metric == twin;
  });
  EXPECT_NEAR(ours.at("value").get<double>(), chart->value.value(), 1);
  EXPECT_NE(ours.at("correction"), "");
}

std::optional<double> right_value(const std::string& name, const std::vector<Expected>& rows,
                                  const Expected& row) {
  if (row.says("the value is ")) return row.number_after("the value is ");
  if (row.says("timestamps are equal")) return std::nullopt;
  if (row.says("half the true rate")) return 2 * *row.value;
  if (name == "mi100-vcopy" && row.metric.ends_with(" BW") && row.says("blank because")) {
    const auto independent = [&](const std::string& metric) {
      return *std::ranges::find_if(rows, [&](const Expected& other) {
                return other.dispatch == row.dispatch && other.metric == metric;
              })->value;
    };
    const bool read = row.metric == "L2-Fabric Read BW";
    return independent(read ? "Fabric read bytes" : "Fabric write bytes") /
           independent("Kernel time");
  }
  return row.value;
}

// Null where the peer has no peak to compare with.
std::optional<double> right_peak(const std::string& name, const Expected& row) {
  if (row.says("and peak ")) return row.number_after("and peak ");
  if (!row.peak || row.says("wrong peak") || row.says("no peak")) return std::nullopt;
  const bool scalar = row.metric == "sL1D Cache BW" || row.metric == "L1I BW";
  if (row.metric == "VALU IOPs") return *row.peak / 2;
  if (row.metric == "L2 Cache BW" && (name.starts_with("mi200") || name.starts_with("mi250"))) {
    return *row.peak * 2;
  }
  if (name == "mi100-vcopy" && scalar) return *row.peak * 40 / 64;
  if (name == "mi100-vcopy" && row.metric == "MFMA FLOPs (F64)") return std::nullopt;
  if (name == "mi300a-vcopy" && row.metric.starts_with("L2-Fabric")) return 5324.8;
  if (name == "mi350-vcopy" && row.metric == "LDS Bank Conflicts/Access") return 64;
  return row.peak;
}

class Workload : public testing::TestWithParam<std::string> {};

TEST_P(Workload, SpeedOfLightMatchesThePeerOnOneDispatch) {
  REQUIRE_CORPUS();
  const std::string& name = GetParam();
  const std::vector<Expected> rows = expected_rows(name);
  int compared = 0;
  for (const Expected& row : rows) {
    if (row.section != "System Speed-of-Light" || row.dispatch == "all") continue;
    SCOPED_TRACE(row.metric);
    const json ours = row_labelled(report_for(name, row).at("kernels").at(0), row.metric);
    ++compared;
    EXPECT_EQ(ours.at("unit"), row.unit);
    if (const auto peak = right_peak(name, row)) expect_near(ours.at("peak"), peak);
    if (row.value && (row.metric == "L1I Hit Rate" || row.metric == "sL1D Cache Hit Rate")) {
      expect_chart_hit_rate(rows, row, ours);
    } else if (row.says("blank because") && row.metric.ends_with("Latency")) {
      EXPECT_GT(ours.at("value"), 100);
    } else {
      expect_near(ours.at("value"), right_value(name, rows, row));
    }
  }
  EXPECT_GE(compared, 31);
}

TEST_P(Workload, NoShareIsAbove100WithoutItsCause) {
  REQUIRE_CORPUS();
  const json& kernels = report_for(GetParam(), {.dispatch = "all"}).at("kernels");
  ASSERT_FALSE(kernels.empty());
  for (const json& kernel : kernels) {
    for (const json& row : kernel.at("speed_of_light")) {
      if (row.at("pct_of_peak") > 100) {
        EXPECT_NE(row.at("excess_cause"), "") << row;
      }
      EXPECT_EQ(row.at("value").is_null(), !row.at("unknown").get<std::string>().empty()) << row;
    }
  }
}

std::string test_name(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

const std::vector<std::string> workloads = {"mi100-vcopy",
                                            "mi200-vcopy",
                                            "mi200-vcopy-roof-only",
                                            "mi250x-matmul-omniperf1",
                                            "mi300a-vcopy",
                                            "mi300x-ubench-coalesced",
                                            "mi300x-ubench-l2-high-hit",
                                            "mi300x-ubench-l2-low-hit",
                                            "mi300x-ubench-uncoalesced",
                                            "mi300x-vcopy",
                                            "mi300x-vcopy-broken-timestamps",
                                            "mi300x-vcopy-l2-only",
                                            "mi300x-vcopy-rocpd-long",
                                            "mi325x-gemm-bf16",
                                            "mi325x-gemm-fp8",
                                            "mi350-vcopy"};
INSTANTIATE_TEST_SUITE_P(AmdCorpus, Workload, testing::ValuesIn(workloads), test_name);

// Null counts as 0, which is how the corpus sums a counter that was not recorded.
double sum_over_kernels(const json& report, const std::vector<std::string>& pointers) {
  double sum = 0;
  for (const json& kernel : report.at("kernels")) {
    for (const std::string& pointer : pointers) {
      const json::json_pointer path(pointer);
      if (kernel.contains(path) && kernel.at(path).is_number())
        sum += kernel.at(path).get<double>();
    }
  }
  return sum;
}

class Counted : public Workload {};

TEST_P(Counted, BytesFlopsAndHitRatesMatchTheRawColumns) {
  REQUIRE_CORPUS();
  const std::map<std::string, std::vector<std::string>> sums = {
      {"Fabric read bytes", {"/traffic/hbm/read_bytes"}},
      {"FETCH_SIZE bytes", {"/traffic/hbm/read_bytes"}},
      {"Fabric write bytes", {"/traffic/hbm/write_bytes"}},
      {"WRITE_SIZE bytes", {"/traffic/hbm/write_bytes"}},
      {"VALU FLOP", {"/flops/fp64", "/flops/fp32", "/flops/fp16"}},
      {"MFMA FLOP", {"/flops/matrix"}}};
  int compared = 0;
  for (const Expected& row : expected_rows(GetParam())) {
    if (row.section != "Independent") continue;
    SCOPED_TRACE(row.dispatch + " " + row.metric + " " + row.note);
    if (sums.contains(row.metric)) {
      expect_near(sum_over_kernels(report_for(GetParam(), row), sums.at(row.metric)), row.value,
                  1e-9);
      ++compared;
    }
    // The report has no hit rate across kernels.
    if (row.metric == "L2 hit rate" && report_for(GetParam(), row).at("kernels").size() == 1) {
      const json& kernel = report_for(GetParam(), row).at("kernels").at(0);
      expect_near(row_labelled(kernel, "L2 Cache Hit Rate").at("value"), row.value, 1e-8);
    }
  }
  EXPECT_GE(compared, 1);
}

INSTANTIATE_TEST_SUITE_P(AmdCorpus, Counted, testing::ValuesIn(workloads), test_name);
INSTANTIATE_TEST_SUITE_P(AmdRawCorpus, Counted,
                         testing::Values("mi250-laplacian-rocprofv1",
                                         "mi250x-matmul-rocprofv1-counters",
                                         "mi250x-matmul-rocprofv3-counters",
                                         "gfx1151-llm-decode-rocprofv3"),
                         test_name);

// vcopy reads 8 MiB and writes 8 MiB, with no reuse.
class Copy : public Workload {};

TEST_P(Copy, Moves16MiBIntoL2WithNeitherReuseNorInversion) {
  REQUIRE_CORPUS();
  const json& kernel = report_for(GetParam(), {.dispatch = "all"}).at("kernels").at(0);
  const double calls = kernel.at("calls");
  constexpr double mib = 1 << 20;
  EXPECT_EQ(kernel.at("/traffic/l2/read_bytes"_json_pointer), calls * 8 * mib);
  EXPECT_EQ(kernel.at("/traffic/l2/write_bytes"_json_pointer), calls * 8 * mib);
  EXPECT_EQ(kernel.at("/traffic/l2/bytes"_json_pointer), calls * 16 * mib);
  expect_near(kernel.at("/traffic/hbm/read_bytes"_json_pointer), calls * 8 * mib);
  EXPECT_THAT(harness::ids_in(kernel.at("findings")),
              testing::Each(testing::Not(
                  testing::AnyOf("intensity-order-inverted", "intensity-order-normal"))));
  EXPECT_THAT(kernel.at("counter_problems"), testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(AmdCorpus, Copy,
                         testing::Values("mi100-vcopy", "mi200-vcopy", "mi200-vcopy-roof-only",
                                         "mi300a-vcopy", "mi300x-vcopy",
                                         "mi300x-vcopy-broken-timestamps",
                                         "mi300x-vcopy-rocpd-long", "mi350-vcopy"),
                         test_name);

}  // namespace
}  // namespace memroof::amd_metrics_corpus
