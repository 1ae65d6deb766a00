#include "import/formats/ncu/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "import/builder_helpers.hpp"
#include "import/formats/ncu/labels.hpp"
#include "import/formats/ncu/launches.hpp"
#include "import/formats/ncu/units.hpp"
#include "import/text/log_lines.hpp"
#include "import/text/numbers.hpp"
#include "import/text/records.hpp"
#include "support/pattern.hpp"
#include "support/spaces.hpp"
#include "support/text.hpp"

namespace memroof::import::ncu {
namespace {

// The kernel, its grid and its block, and then facts such as ", Stream 7". Before 2022 there was a
// date.
std::vector<std::string_view> parts_of_heading(std::string_view line) {
  static const support::Pattern heading(
      R"((?i)^\s*(\S.*?)(?:\s+\((\d+, \d+, \d+)\)x\((\d+, \d+, \d+)\))?)"
      R"(((?:, (?:\d{4}-\w+-\d+ [\d:]+|(?:Context|Stream|Device|CC|Invocations|Block Size|Grid Size) \d[^,]*|\d+ invocations))+)\s*$)");
  static const support::Pattern tells_a_launch(R"((?i), (Context|Invocations) \d|\d invocations)");
  return tells_a_launch.found_in(line) ? heading.groups_in(line) : std::vector<std::string_view>();
}

std::string_view fact_in(std::string_view facts, std::string_view name) {
  for (std::string_view fact : support::split(facts, ',')) {
    const auto words = support::split(support::trimmed(fact), ' ');
    if (words.size() < 2) continue;
    if (support::equal_ignoring_case(words[0], name)) return words[1];
    if (support::equal_ignoring_case(words[1], name)) return words[0];
  }
  return {};
}

// ncu prints fractions with two decimals, so a mark before three digits only groups them.
std::optional<double> number_in(std::string_view cell) {
  std::string number(cell.substr(0, cell.find(" (")));
  if (text::is_ambiguous(number))
    std::erase_if(number, [](char c) { return c == ',' || c == '.'; });
  return text::parse_number_with_either_mark(number);
}

// One rank's lines.
class Console {
 public:
  Launches launches;

  explicit Console(const std::filesystem::path& file) : launches(file), file_(&file) {}

  void start_process(std::string_view pid, std::string_view command) {
    pid_ = text::parse_integer(pid);
    command_ = command;
  }

  void take(std::string_view line, std::size_t line_number) {
    if (const auto parts = parts_of_heading(line); !parts.empty()) {
      start_launch(parts);
    } else if (support::trimmed(line).starts_with("Device ") &&
               text::parse_integer(fact_in(line, "Device"))) {
      device_facts_ = line;  // above its kernels, in a summary for each GPU
    } else if (auto starts = text::columns_of_ruler(line); !starts.empty()) {
      column_starts_ = std::move(starts);
    } else if (launch_ && !column_starts_.empty()) {
      take_row(line, line_number);
    }
  }

 private:
  void start_launch(const std::vector<std::string_view>& parts) {
    const std::string facts = fmt::format("{},{}", parts[4], device_facts_);
    const auto fact = [&](std::string_view name) { return fact_in(facts, name); };
    launch_ = launches.add({.id = static_cast<std::int64_t>(launches.size()),
                            .pid = pid_,
                            .kernel = parts[1],
                            .command = command_,
                            .stream = text::parse_integer(fact("Stream")).value_or(0),
                            .grid = sizes_in(parts[2]),
                            .block = sizes_in(parts[3]),
                            .device = fact("Device"),
                            .capability = fact("CC"),
                            .invocations = text::parse_integer(fact("Invocations"))});
    column_starts_.clear();
  }

  void take_row(std::string_view line, std::size_t line_number) {
    const auto cells = text::cells_at(line, column_starts_);
    const std::string_view words = support::trimmed(line);
    const std::string_view first_word = words.substr(0, words.find_first_of(" \t"));
    const bool is_a_metric = is_nvidia_counter(first_word) || first_word == "Duration";
    // The advice of ncu's rules is indented further, and may begin a line with a metric's name.
    const bool is_advice =
        line.find_first_not_of(' ') > column_starts_.front() + 2 && column_starts_.front() > 0;
    if (is_a_metric && !is_advice && (!cells || cells->front() != first_word)) {
      throw support::UserError(*file_, line_number,
                               "the row does not line up with the dashes above it. Use ncu's own "
                               "output, or run it with --csv.");
    }
    if (!cells || is_advice) return;
    const std::string_view unit = (*cells)[1];
    const std::string name = metric_name(cells->front(), unit);
    if (name == device_name_metric) launches.name_device(*launch_, cells->back());
    const auto value = number_in(cells->back());  // in a summary, the mean
    if (name.empty() || !value || !std::isnan(launches.counters.value(*launch_, name))) return;
    const auto factor = factor_to_base_units(unit);
    if (!factor) {
      throw support::UserError(
          *file_, line_number,
          fmt::format("the unit '{:.40}' is not known. Run ncu with --print-units base.", unit));
    }
    launches.counters.set(*launch_, launches.counters.column(name), scaled(*value, *factor));
  }

  const std::filesystem::path* file_;
  std::optional<std::int64_t> pid_;
  std::string command_, device_facts_;
  std::optional<profile::Id> launch_;
  std::vector<std::size_t> column_starts_;
};

}  // namespace

bool holds_console_text(std::string_view head) {
  static const support::Pattern table(R"(---[ \x{a0}]-----)");
  if (head.find('\0') != head.npos || !table.found_in(head)) return false;
  std::string storage;
  return std::ranges::any_of(
      support::split(head, text::line_ending_of(head)), [&](std::string_view line) {
        return !parts_of_heading(support::with_plain_spaces(line, storage)).empty();
      });
}

std::vector<Part> read_console_text(const std::filesystem::path& file) {
  static const support::Pattern process(R"(^(.*)\[(\d+)\] ([^@]*)@\S+\s*$)");
  std::map<std::string, Console> ranks;
  const auto console_of = [&](std::string_view rank) -> Console& {
    return ranks.try_emplace(std::string(rank), file).first->second;
  };
  std::string storage;
  text::Records records(file);
  while (records.next_line()) {
    const std::string_view line = support::with_plain_spaces(records.line(), storage);
    if (const auto found = process.groups_in(line); !found.empty()) {
      console_of(text::without_label(found[1]).rank).start_process(found[2], found[3]);
      continue;
    }
    const auto [rank, rest] = text::without_label(line);
    console_of(rank).take(rest, records.row_line_number());
  }
  std::vector<Part> parts;
  for (auto& [rank, console] : ranks) {
    if (console.launches.size() == 0) continue;
    profile::Profile& profile = parts.emplace_back(Part{file, console.launches.finish()}).profile;
    if (profile.counter_tables.empty()) {
      throw support::UserError(file,
                               "it names kernels but none of their metrics can be read. Use ncu's "
                               "own output, or run it with --csv.");
    }
    for (auto& each : profile.processes) each.rank = text::rank_number(rank);
  }
  return parts;
}

}  // namespace memroof::import::ncu
