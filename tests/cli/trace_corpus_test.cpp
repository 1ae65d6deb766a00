// Real PyTorch, Nsight Systems and CodeXL files, against totals worked out from their rows with
// decimal arithmetic.

#include <gtest/gtest.h>

#include <map>
#include <optional>

#include "cli/trace_files.hpp"
#include "harness/analysis.hpp"
#include "support/sqlite.hpp"
#include "support/text.hpp"

namespace memroof::cli::trace_corpus_test {

using harness::analyze_json;
using harness::read_file;
using nlohmann::json;

// Empty if no row of the list has the figure.
std::optional<double> sum_of(const json& list, const char* pointer,
                             std::string_view direction = "") {
  std::optional<double> sum;
  if (list.empty()) return 0;
  for (const json& row : list) {
    const json::json_pointer place(pointer);
    if (!row.contains(place) || row.at(place).is_null() ||
        (!direction.empty() && row["direction"] != direction))
      continue;
    sum = sum.value_or(0) + row.at(place).get<double>();
  }
  return sum;
}

std::optional<double> total_in(const json& report, std::string_view quantity) {
  struct Sum {
    const char* list;
    const char* pointer;
    std::string_view direction;
    double unit = 1;
  };
  static const std::map<std::string_view, Sum> sums = {
      {"kernel_count", {"kernels", "/calls"}},
      {"counter_range_count", {"kernels", "/calls"}},
      {"kernel_dispatches", {"kernels", "/calls"}},
      {"total_duration_ns", {"kernels", "/time_ns"}},
      {"kernel_duration_ns", {"kernels", "/time_ns"}},
      {"kernel_time_sum_ms", {"kernels", "/time_ns", "", 1e6}},
      {"fp32_flops", {"kernels", "/flops/fp32"}},
      {"dram_bytes", {"kernels", "/traffic/hbm/bytes"}},
      {"bandwidth_GBps", {"kernels", "/traffic/hbm/bytes_per_s"}},
      {"memset_count", {"fills", "/count"}},
      {"copy_count", {"transfers", "/count"}},
      {"copies_without_size", {"transfers", "/unsized_count"}},
      {"copy_duration_ns", {"transfers", "/device_ns"}},
      {"copy_bytes", {"transfers", "/bytes"}},
      {"h2d_bytes", {"transfers", "/bytes", "h2d"}},
      {"host_to_device_bytes", {"transfers", "/bytes", "h2d"}},
      {"d2h_bytes", {"transfers", "/bytes", "d2h"}},
      {"device_to_host_bytes", {"transfers", "/bytes", "d2h"}},
      {"d2d_bytes", {"transfers", "/bytes", "d2d"}}};
  if (quantity == "distinct_kernel_names") return report["kernels"].size();
  if (quantity == "devices_used") return report["devices"].size();
  if (quantity == "device_commands")
    return *total_in(report, "kernel_count") + *total_in(report, "copy_count");
  const Sum& sum = sums.at(quantity);
  const auto total = sum_of(report[sum.list], sum.pointer, sum.direction);
  return total ? std::optional(*total / sum.unit) : std::nullopt;
}

// Quantities such as "map_rate_GiBps" and "scale_bytes" name one transfer or kernel.
std::optional<double> codexl_figure(const json& report, std::string_view quantity) {
  static const std::map<std::string_view, std::pair<const char*, double>> figures = {
      {"api_duration_ns", {"api_ns", 1}},       {"duration_ns", {"device_ns", 1}},
      {"rate_GBps", {"bytes_per_s", 1e9}},      {"rate_GiBps", {"bytes_per_s", 0x1p30}},
      {"map_rate", {"bytes_per_s", 1}},         {"bytes", {"bytes", 1}},
      {"bandwidth_GBps", {"bytes_per_s", 1e9}}, {"pct_of_512GBps", {"pct_of_peak", 1}}};
  static const std::map<std::string_view, std::string_view> transfers = {
      {"write", "copy h2d"},
      {"copy", "copy d2d"},
      {"map", "map d2h"},
      {"second", "map d2h nothing"}};
  const std::string_view subject = quantity.substr(0, quantity.find('_'));
  json row;
  if (subject == "scale" || subject == "gather")
    row = harness::kernel_named(report, subject)["traffic"]["hbm"];
  for (const json& transfer : report["transfers"]) {
    const std::string words = transfer.value("kind", "") + " " + transfer.value("direction", "") +
                              (transfer["moves_nothing"] ? " nothing" : "");
    if (transfers.contains(subject) && transfers.at(subject) == words) row = transfer;
  }
  if (row.is_null()) return total_in(report, quantity);
  const auto& [key, unit] = figures.at(quantity.substr(subject.size() + 1));
  return row[key].is_null() ? std::nullopt : std::optional(row[key].get<double>() / unit);
}

class TraceCorpus : public TraceFiles {
 protected:
  // The report has neither single launches nor API calls, so these come from a stored profile.
  double queried(const std::string& file, const char* query) {
    return static_cast<double>(
        support::sqlite::Database::open_untrusted(exported(file, "profile", "run.memroof"))
            .query_integer(query));
  }

  std::optional<double> figure(const std::string& file, std::string_view quantity) {
    if (quantity == "api_calls") return queried(file, "SELECT count(*) FROM api_calls");
    if (quantity == "kernel_time_min_ms")
      return queried(file, "SELECT min(duration_ns) FROM launches") / 1e6;
    if (!reports_.contains(file)) reports_[file] = analyze_json({file});
    return reports_[file]["runs"][0]["source"] == "codexl" ? codexl_figure(reports_[file], quantity)
                                                           : total_in(reports_[file], quantity);
  }

  // Returns how many rows it compared.
  int check(const std::string& corpus, std::string_view prefix, double tolerance) {
    const std::string table = read_file(harness::corpus_path(corpus + "/expected.csv"));
    int compared = 0;
    for (const std::string_view line : support::split(support::trimmed(table), '\n')) {
      if (line.starts_with("file,") || !line.starts_with(prefix)) continue;
      const auto fields = support::split(support::trimmed(line), ',');
      const auto found = figure(harness::corpus_path(corpus) / fields[0], fields[1]);
      ++compared;
      if (fields[2].starts_with("un")) {  // "unknown" or "unavailable"
        EXPECT_EQ(found, std::nullopt) << line;
        continue;
      }
      const double expected = std::stod(std::string(fields[2]));
      EXPECT_NEAR(found.value_or(-1), expected,
                  fields[2].find('.') == std::string_view::npos ? 0 : tolerance * expected)
          << line;
    }
    return compared;
  }

 private:
  std::map<std::string, json> reports_;
};

TEST_F(TraceCorpus, EveryExpectedValueHolds) {
  REQUIRE_CORPUS();
  EXPECT_EQ(check("torch", "", 0), 80);
  EXPECT_EQ(check("nvidia-public", "nsys-", 0), 22);
  EXPECT_EQ(check("codexl", "", 1e-4), 46);
}

TEST_F(TraceCorpus, RanksAddUpAndEagerKernelsHaveOperators) {
  REQUIRE_CORPUS();
  const json ranks = analyze_json({harness::corpus_path("torch/multirank")});
  EXPECT_EQ(total_in(ranks, "kernel_count"), 1154 + 1104);
  EXPECT_EQ(ranks["processes"][1]["rank"], 1);
  for (const char* name : {"torch/h100-bert-small.json.gz", "torch/mi300x-bert-small.json.gz"}) {
    EXPECT_EQ(queried(harness::corpus_path(name),
                      "SELECT count(inputs) FROM launches JOIN operator_calls USING (correlation)"),
              60)
        << name;
  }
}

}  // namespace memroof::cli::trace_corpus_test
