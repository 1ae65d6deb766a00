#include "import/formats/amd/wide_counters.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "import/formats/amd/dispatch_table.hpp"

namespace memroof::import::amd {
namespace {

constexpr std::string_view running_sum = "SQ_ACCUM_PREV_HIRES";

using NameSet = std::set<std::string, std::less<>>;

// GRBM_GUI_ACTIVE_13 repeats GRBM_GUI_ACTIVE in pass 13, but SQC_DCACHE_REQ_READ_4 is a counter.
bool repeats_in_later_pass(std::string_view name, const NameSet& all_columns) {
  const std::size_t mark = name.find_last_not_of("0123456789");
  if (mark == std::string_view::npos || mark + 1 == name.size()) return false;
  return (name[mark] == '_' || name[mark] == '.') &&
         all_columns.contains(unified_counter(name.substr(0, mark)).column_name());
}

// The counter that SQ_ACCUM_PREV_HIRES added up: the one that the file is named for, else the one
// before it. A table of joined passes has several such columns, and says neither.
std::optional<std::string> accumulated_counter(const InputFile& file, std::string_view previous,
                                               const NameSet& all_columns) {
  std::string stem = unified_counter(file.name.substr(0, file.name.find('.'))).name;
  if (stem.starts_with("PMC_PERF_")) stem.erase(0, std::string_view("PMC_PERF_").size());
  if (all_columns.contains(stem)) return stem;
  if (stem == "PMC_PERF" || previous.find("LEVEL") == std::string_view::npos) return std::nullopt;
  return std::string(previous);
}

// A column of the user's own remarks has no counter's name, and no number in the first row.
bool holds_remarks(std::string_view name, std::string_view first_value) {
  return name.find('_') == std::string_view::npos &&
         !text::parse_number_with_either_mark(first_value);
}

struct WidePlan {
  std::vector<std::string> counters;
  // For each counter, the columns that add up to it.
  std::vector<std::vector<text::Column>> sources;
  std::size_t channels = 0;

  void add(const CounterName& counter, text::Column column) {
    const std::string name = counter.column_name();
    const auto known = std::ranges::find(counters, name);
    if (known == counters.end()) {
      counters.push_back(name);
      sources.push_back({column});
    } else if (counter.channel) {
      sources[known - counters.begin()].push_back(column);
    }
  }
};

// Most of a full run's 2,700 columns are channels of a total that is there too: never parse those.
WidePlan plan_wide_columns(const InputFile& file, const text::Table& table,
                           const CounterFilter& wants_counter) {
  std::vector<CounterName> names;
  NameSet all_columns;
  for (const std::string& column : table.columns()) {
    names.push_back(unified_counter(column));
    all_columns.insert(names.back().column_name());
  }
  WidePlan plan;
  for (text::Column column = 0; column < names.size(); ++column) {
    CounterName counter = names[column];
    if (counter.is_l2_channel()) plan.channels = std::max(plan.channels, *counter.channel + 1);
    if ((counter.channel && all_columns.contains(counter.name)) ||
        DispatchTable::describes_dispatch(counter.name) ||
        repeats_in_later_pass(counter.name, all_columns) ||
        holds_remarks(counter.name, table.text(column))) {
      continue;
    }
    if (counter.name == running_sum && column > 0) {
      const auto level = accumulated_counter(file, names[column - 1].name, all_columns);
      if (!level) continue;
      counter.name = *level + "_ACCUM";
    }
    if (!wants_counter || wants_counter(counter.name)) plan.add(counter, column);
  }
  return plan;
}

}  // namespace

Part read_wide_counters(const InputFile& file, std::string_view source, const Agents& agents,
                        const CounterFilter& wants_counter) {
  Execution execution(file.path, source, agents);
  DispatchTable dispatches(file, agents);
  text::Table& table = dispatches.table();
  if (!table.next_row()) return execution.finish();

  const WidePlan plan = plan_wide_columns(file, table, wants_counter);
  profile::CounterTable counted{.counters = plan.counters};
  do {
    if (const auto note = text::unterminated_note(table)) execution.note(*note);
    counted.launches.push_back(execution.add_launch(dispatches.dispatch()));
    for (const auto& columns : plan.sources) {
      double total = 0;
      for (const text::Column column : columns) {
        total += table.number(column).value_or(std::numeric_limits<double>::quiet_NaN());
      }
      counted.values.push_back(total);
    }
  } while (table.next_row());
  if (!plan.counters.empty()) execution.add_counters(std::move(counted), plan.channels);
  return execution.finish();
}

}  // namespace memroof::import::amd
