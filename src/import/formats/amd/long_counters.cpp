#include "import/formats/amd/long_counters.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>

#include "import/formats/amd/dispatch_table.hpp"

namespace memroof::import::amd {

bool has_long_counters(const InputFile& file) {
  return text::has_columns(file, {"Dispatch_ID", "Counter_Name"}) ||
         text::has_columns(file, {"Dispatch_ID", "Counter_Value"});
}

LongCounters::LongCounters(const InputFile& file, const Agents& agents) {
  read_rows(file, agents);
  if (dispatches_recur()) {
    group_by_counters();
  } else if (!readings_.empty()) {
    std::vector<std::size_t>& all = passes_.emplace_back(readings_.size());
    std::iota(all.begin(), all.end(), 0);
  }
  for (auto& pass : passes_) {
    std::ranges::stable_sort(pass, {}, [&](std::size_t i) { return readings_[i].dispatch.id; });
  }
}

void LongCounters::read_rows(const InputFile& file, const Agents& agents) {
  DispatchTable dispatches(file, agents);
  text::Table& table = dispatches.table();
  const text::Column name = table.column("Counter_Name");
  const text::Column value = table.column("Counter_Value");
  const auto guid = table.find("GUID");

  const auto key_of = [](const Dispatch& row) {
    return std::tuple(row.id, row.agent, row.pid, row.times);
  };
  using Key = std::pair<decltype(key_of({})), std::size_t>;
  std::map<Key, std::size_t> known;
  auto current = known.end();
  // rocprofv3 prints six decimals, which a spreadsheet with decimal commas takes for two groups.
  bool any_in_millions = false;
  bool any_other = false;
  while (table.next_row()) {
    unterminated_ = text::unterminated_note(table);
    Dispatch row = dispatches.dispatch();
    const Key key(key_of(row), NameHash{}(table.text(guid)));
    if (current == known.end() || current->first != key) {
      current = known.try_emplace(key, readings_.size()).first;
    }
    const std::size_t reading = current->second;
    if (reading == readings_.size()) {
      row.kernel = *kernel_names_.emplace(row.kernel).first;
      readings_.push_back({row});
    }
    ++readings_[reading].rows;
    if (table.text(name).empty()) table.fail("the row has no Counter_Name. Mend or delete it.");
    const double count = table.number(value).value_or(std::numeric_limits<double>::quiet_NaN());
    if (!counters_.set(reading, counters_.column(table.text(name)), count)) ++repeated_rows_;
    if (any_other || !(count > 0)) continue;
    const std::string_view typed = table.text(value);
    (text::is_grouped_by_points(typed) && typed.ends_with(".000.000") ? any_in_millions
                                                                      : any_other) = true;
  }
  if (any_in_millions && !any_other) {
    throw support::UserError(file.path,
                             "every count ends in .000.000, so a spreadsheet has taken the decimal "
                             "point for digit grouping. Use the original file.");
  }
}

// Without that, a file is one execution, even if its dispatches took turns with the counters.
bool LongCounters::dispatches_recur() const {
  std::set<std::optional<std::int64_t>> seen;
  return !std::ranges::all_of(
      readings_, [&](const Reading& reading) { return seen.insert(reading.dispatch.id).second; });
}

void LongCounters::group_by_counters() {
  struct Group {
    std::vector<CounterRows::Column> columns;
    std::vector<std::size_t> readings;
  };
  std::vector<Group> groups;
  std::map<std::vector<CounterRows::Column>, std::size_t> positions;
  for (std::size_t reading = 0; reading < readings_.size(); ++reading) {
    const auto [entry, added] = positions.try_emplace(counters_.columns_of(reading), groups.size());
    if (added) groups.push_back({entry->first});
    groups[entry->second].readings.push_back(reading);
  }

  // A dispatch that lost some rows belongs to the pass that has its other counters and lacks it.
  const auto completes = [&](const Group& part, const Group& whole) {
    if (whole.readings.empty() || whole.columns.size() <= part.columns.size() ||
        !std::ranges::includes(whole.columns, part.columns)) {
      return false;
    }
    const auto id = readings_[part.readings.front()].dispatch.id;
    return std::ranges::none_of(whole.readings,
                                [&](std::size_t i) { return readings_[i].dispatch.id == id; });
  };
  for (Group& part : groups) {
    const auto whole = std::ranges::find_if(groups, std::bind_front(completes, std::cref(part)));
    if (whole == groups.end()) continue;
    whole->readings.insert(whole->readings.end(), part.readings.begin(), part.readings.end());
    part.readings.clear();
  }
  for (Group& group : groups) {
    if (!group.readings.empty()) passes_.push_back(std::move(group.readings));
  }
}

std::size_t LongCounters::rows_per_dispatch(std::size_t pass) const {
  std::size_t most = 0;
  for (const std::size_t reading : passes_[pass]) most = std::max(most, readings_[reading].rows);
  return most;
}

const Dispatch& LongCounters::first_dispatch(std::size_t pass) const {
  return readings_[passes_[pass].front()].dispatch;
}

void LongCounters::give_to(Execution& execution, std::size_t pass,
                           const FindLaunch& find_launch) const {
  std::vector<CounterRows::Owner> owners;
  for (const std::size_t reading : passes_[pass]) {
    const Dispatch& dispatch = readings_[reading].dispatch;
    const auto known = find_launch ? find_launch(dispatch) : std::nullopt;
    execution.process(dispatch.pid);
    owners.push_back({reading, known ? *known : execution.add_launch(dispatch)});
  }
  counters_.give_to(execution, owners);
  if (unterminated_ && pass == 0) execution.note(*unterminated_);
  // Passes whose timestamps were rounded cannot be told apart, so they share counters by right.
  if (pass == 0 && repeated_rows_ > 0 && !first_dispatch(0).times.rounded) {
    execution.lose({"rows-repeated"_id,
                    "Rows that repeat a counter of the same dispatch and pass were left out.",
                    repeated_rows_});
  }
}

}  // namespace memroof::import::amd
