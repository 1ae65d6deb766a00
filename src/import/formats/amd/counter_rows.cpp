#include "import/formats/amd/counter_rows.hpp"

#include <algorithm>
#include <limits>

namespace memroof::import::amd {

CounterRows::Column CounterRows::column(std::string_view recorded_name) {
  if (const auto known = recorded_columns_.find(recorded_name); known != recorded_columns_.end()) {
    return known->second;
  }
  const CounterName counter = unified_counter(recorded_name);
  if (counter.is_l2_channel()) channels_ = std::max(channels_, *counter.channel + 1);
  const auto [entry, added] = unified_columns_.try_emplace(counter.column_name(), names_.size());
  if (added) names_.push_back(entry->first);
  return recorded_columns_[std::string(recorded_name)] = entry->second;
}

std::pair<CounterRows::Cell&, bool> CounterRows::cell(std::size_t row, Column column) {
  if (row >= rows_.size()) rows_.resize(row + 1);
  std::vector<Cell>& cells = rows_[row];
  const auto known = std::ranges::find(cells, column, &Cell::column);
  if (known != cells.end()) return {*known, false};
  cells.push_back({column});
  return {cells.back(), true};
}

void CounterRows::add(std::size_t row, Column column, double value) {
  cell(row, column).first.value += value;
}

bool CounterRows::set(std::size_t row, Column column, double value) {
  const auto [target, is_new] = cell(row, column);
  if (!is_new && !names_[column].ends_with("[]")) return false;
  target.value += value;
  return true;
}

std::vector<CounterRows::Column> CounterRows::columns_of(std::size_t row) const {
  std::vector<Column> columns;
  if (row >= rows_.size()) return columns;
  for (const Cell& held : rows_[row]) columns.push_back(held.column);
  std::ranges::sort(columns);
  return columns;
}

void CounterRows::give_to(Execution& execution, std::span<const Owner> owners) const {
  constexpr std::size_t unused = std::numeric_limits<std::size_t>::max();
  profile::CounterTable table;
  std::vector<std::size_t> positions(names_.size(), unused);
  std::vector<Owner> counted;
  for (const Owner& owner : owners) {
    if (owner.row >= rows_.size() || rows_[owner.row].empty()) continue;
    counted.push_back(owner);
    for (const Cell& held : rows_[owner.row]) {
      if (positions[held.column] != unused) continue;
      positions[held.column] = table.counters.size();
      table.counters.push_back(names_[held.column]);
    }
  }
  const std::size_t width = table.counters.size();
  table.values.assign(counted.size() * width, std::numeric_limits<double>::quiet_NaN());
  for (const Owner& owner : counted) {
    for (const Cell& held : rows_[owner.row]) {
      table.values[table.launches.size() * width + positions[held.column]] = held.value;
    }
    table.launches.push_back(owner.launch);
  }
  execution.add_counters(std::move(table), channels_);
}

void CounterRows::give_rows_of_launches_to(Execution& execution) const {
  std::vector<Owner> owners;
  owners.reserve(rows_.size());
  for (profile::Id launch = 0; launch < rows_.size(); ++launch) owners.push_back({launch, launch});
  give_to(execution, owners);
}

}  // namespace memroof::import::amd
