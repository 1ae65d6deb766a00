#include "import/simulators/simulators.hpp"

#include <fmt/format.h>

#include "import/simulators/readers.hpp"
#include "import/text/spoilt.hpp"
#include "import/text/table.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace memroof::import::simulators {
namespace {

bool holds_ramulator_totals(const InputFile& file) {
  for (Lines lines(file.path); lines.next();) {  // they follow a log of any length
    if (lines.words().front() == "total_num_read_requests") return true;
  }
  return false;
}

Reader reader_for(const InputFile& file) {
  const std::string_view head = support::trimmed(text::without_byte_order_mark(file.head));
  const auto has = [&](std::string_view part) { return head.find(part) != std::string_view::npos; };
  const auto shows = [&](const char* pattern) { return support::Pattern(pattern).found_in(head); };
  if (shows(R"(^(\[\s*)?\{)")) return read_json;
  if (read_bytes_column(file)) return read_rows;
  if (has("Statistics of Channel")) return read_dramsim3_text;
  if (has("Begin Simulation Statistics") || shows(R"((?m)^sim_?[tT]icks\s)")) return read_gem5;
  if (has("GPGPU-Sim") || has("gpu_sim_cycle")) return read_gpgpu_sim;
  if (text::has_columns(file, {"bandwidth_mean", "latency_mean"})) return read_mess_csv;
  if (shows(R"(^0[xX][0-9a-fA-F]+[ \t]+\w+[ \t]+\d+\s)")) return read_dramsim3_trace;
  if (shows(R"(^(#[^\r\n]*\s+)*[\d.,eE+]+[ \t]+[\d.,eE+]+[ \t]*([\r\n]|$))"))
    return read_mess_columns;
  if (has("[dram_structure]")) {
    throw support::UserError(
        file.path, "this is a configuration: give it with --config, beside the statistics.");
  }
  if (!file.is_database() && holds_ramulator_totals(file)) return read_ramulator;
  if (const auto why = text::why_spoilt(file.head); !why.empty())
    throw support::UserError(file.path, why);
  if (shows(R"(^(.*\n){1,5}((0[xX]\w+[ \t]+\w+|[\d.]+)[ \t]+[\d.]+\s*\n){2})")) {
    throw support::UserError(file.path, "there is text above its columns of numbers. Delete it.");
  }
  throw support::UserError(
      file.path,
      "it holds no finished statistics of DRAMsim3, Ramulator 2, gem5 or GPGPU-Sim, no Mess "
      "curves, and no CSV with the columns name, read_bytes, write_bytes, time_ns and latency_ns.");
}

}  // namespace

bool Lines::next() {
  for (words_.clear(); words_.empty();) {
    if (!records_.next_line()) return false;
    const std::string_view line = records_.line();
    std::size_t start = 0;
    for (std::size_t at = 0; at <= line.size(); ++at) {
      const char c = at < line.size() ? line[at] : ' ';
      const bool ends_key = c == ':' && (at + 1 == line.size() || line[at + 1] == ' ');
      if (c == '#' && !words_.empty() && at == start) break;
      if (c != ' ' && c != '\t' && c != '\r' && c != '=' && !ends_key) continue;
      if (at > start) words_.push_back(line.substr(start, at - start));
      start = at + 1;
    }
  }
  return true;
}

double Lines::number(std::size_t word) const {
  const std::string_view typed = word < words_.size() ? words_[word] : "";
  // Simulators write points, so a comma was typed by hand or by a spreadsheet.
  if (typed.find(',') != std::string_view::npos && text::is_ambiguous(typed)) {
    fail(
        fmt::format("'{}' may be a fraction or a number in thousands. Write it with a decimal "
                    "point and no digit grouping.",
                    typed));
  }
  if (word == 1 && words_.size() > 2 && !text::parse_number(words_[0]) &&
      text::parse_number(fmt::format("{} {}", typed, words_[2]))) {
    fail("the number has blanks in it. Write it with no digit grouping.");
  }
  const auto value = text::parse_number_with_either_mark(typed);
  if (value >= 0) return *value;
  fail(fmt::format("expected a number that is not negative, but found '{:.60}'.", typed));
}

void Lines::fail(std::string_view message) const {
  throw support::UserError(path_, records_.row_line_number(), message);
}

void warn_of_driver(double requests_per_cycle, double offered, std::string_view driver,
                    model::Simulation& simulation) {
  constexpr double near_share = 0.7;
  const double share = requests_per_cycle / offered;
  if (share < near_share || share > 1.001) return;
  simulation.warnings.push_back(
      {"driver-caps-rate"_id,
       fmt::format(
           "The run took {:.2f} requests a cycle, and {} {:g} at most. If that drove it, the "
           "rate is the driver's limit and not the memory's.",
           requests_per_cycle, driver, offered)});
}

model::Simulation read_simulation(const std::filesystem::path& file, const Constants& constants) {
  if (std::filesystem::is_directory(file)) {
    throw support::UserError(file, "this is a folder. Name the files of statistics in it.");
  }
  const InputFile input = InputFile::open(file);
  std::error_code not_a_plain_file;
  if (const auto bytes = std::filesystem::file_size(file, not_a_plain_file); !not_a_plain_file) {
    check_input_size(file, bytes);
  }
  model::Simulation simulation = reader_for(input)(input, constants);
  simulation.file = file.string();
  if (constants.peak_bytes_per_s) simulation.peak_bytes_per_s = constants.peak_bytes_per_s;
  if (simulation.pct_of_peak() > 100.1) {
    simulation.warnings.push_back({"above-peak"_id,
                                   "The bandwidth is above the peak, so the peak, the clock or the "
                                   "size of a request is wrong."});
  }
  return simulation;
}

}  // namespace memroof::import::simulators
