#pragma once

// A table of millions of rows is stored as small integers, behind a view of its name. NAME_groups
// has each combination of the shared columns once, with a time to count from. NAME_rows has the
// group and the other columns: a start less that time, an end less the start, and a position less
// the row's own.

#include <fmt/ranges.h>

#include <array>
#include <map>

#include "profile/store/fields.hpp"
#include "support/messages.hpp"

namespace memroof::profile::store {

template <typename Row>
struct LargeLayout {
  std::vector<std::string> group_columns{"base_ns"};
  std::vector<std::string> row_columns{"in_group"};
  std::vector<std::string> view_columns{"r.id"};

  LargeLayout() {
    const Row blank{};
    std::string start;
    for_each_column(blank, [&]<typename Field>(const Column& column, const Field& field) {
      const bool shared = column.role == Role::shared;
      (shared ? group_columns : row_columns).emplace_back(column.name);
      const std::string stored = fmt::format("{}.\"{}\"", shared ? 'g' : 'r', column.name);
      std::string shown = shown_in_sql(field, stored);
      if (column.role == Role::start) shown = "g.base_ns + " + (start = stored);
      if (column.role == Role::end)
        shown = fmt::format("g.base_ns + coalesce({}, 0) + {}", start, stored);
      if (column.role == Role::position) shown = "r.id + " + stored;
      if constexpr (IdFieldOf<Field, Kernel>) {
        view_columns.push_back(
            fmt::format("(SELECT name FROM kernels WHERE kernels.id = {}) AS name", stored));
      }
      view_columns.push_back(fmt::format("{} AS \"{}\"", shown, column.name));
      if (column.name != "end_ns") return;
      view_columns.push_back(
          fmt::format("CASE WHEN {} NOT NULL THEN {} END AS duration_ns", start, stored));
    });
  }
};

inline void show_progress(support::Progress& progress, std::size_t done, std::size_t all) {
  if (done % 65536 == 0) progress.update(static_cast<double>(done) / static_cast<double>(all));
}

// The row's own columns follow its group's id, each as a difference from what is near it.
template <typename Row>
void fill_cells(const Row& row, std::int64_t base_ns, Cell start_ns, std::int64_t position,
                std::vector<Cell>& cells) {
  auto cell = cells.begin();
  for_each_column(row, [&](const Column& column, const auto& field) {
    if (column.role == Role::shared) return;
    std::int64_t origin = 0;
    if (column.role == Role::start) origin = base_ns;
    if (column.role == Role::end) origin = start_ns.value_or(base_ns);
    if (column.role == Role::position) origin = position;
    const Cell value = integer_of(column, field);
    *++cell = value ? Cell(wrapping_difference(*value, origin)) : value;
  });
}

template <typename Row>
void write_large_table(const Database& database, const std::vector<Row>& rows) {
  const std::string name(table_of<Row>.name);
  const LargeLayout<Row> layout;
  IntegerRowWriter groups(database, name + "_groups", layout.group_columns);
  IntegerRowWriter stored(database, name + "_rows", layout.row_columns);
  database.execute(fmt::format(
      "CREATE VIEW {0} AS SELECT {1} FROM {0}_rows r JOIN {0}_groups g ON g.id = r.in_group", name,
      fmt::join(layout.view_columns, ", ")));

  struct Group {
    std::int64_t id;
    std::int64_t base_ns;
  };
  using Key = std::array<std::uint32_t, 8>;
  std::map<Key, Group> known;
  std::vector<Cell> cells(layout.row_columns.size());
  support::Progress progress("writing " + database.path().filename().string());
  for (const Row& row : rows) {
    Key key{};
    std::size_t shared = 0;
    Cell start_ns;
    for_each_column(row, [&](const Column& column, const auto& field) {
      const Cell cell = integer_of(column, field);
      if (column.role == Role::shared) key.at(shared++) = cell.value_or(no_id);
      if (column.role == Role::start) start_ns = cell;
    });
    const auto [place, is_new] =
        known.try_emplace(key, Group{groups.next_id(), start_ns.value_or(0)});
    const Group group = place->second;
    if (is_new) {
      std::vector<Cell> values{group.base_ns};
      for_each_column(row, [&](const Column& column, const auto& field) {
        if (column.role == Role::shared) values.push_back(integer_of(column, field));
      });
      groups.add(values);
    }
    cells.front() = group.id;
    fill_cells(row, group.base_ns, start_ns, stored.next_id(), cells);
    show_progress(progress, stored.next_id(), rows.size());
    stored.add(cells);
  }
  groups.finish();
  stored.finish();
}

// A group is read as a row whose other columns are yet to be set.
template <typename Row>
std::vector<std::pair<Row, std::int64_t>> read_groups(const Database& database, const Stored& table,
                                                      const Profile& profile) {
  std::vector<std::pair<Row, std::int64_t>> groups;
  IntegerRowReader stored(database, table);
  const std::vector<int> places = places_of<Row>(stored.columns());
  while (stored.next()) {
    auto place = places.begin();
    for_each_column(groups.emplace_back(Row{}, stored[0].value_or(0)).first,
                    [&](const Column&, auto& field) {
                      const int at = *place++;
                      if (at >= 0) set_integer(database, profile, field, stored[at]);
                    });
  }
  return groups;
}

// A column that the file lacks keeps its default.
template <typename Row>
void read_large_table(const Database& database, const Contents& contents, const Profile& profile,
                      std::vector<Row>& rows) {
  const std::string name(table_of<Row>.name);
  const auto of_rows = contents.find(name + "_rows");
  const auto of_groups = contents.find(name + "_groups");
  if (of_rows == contents.end()) return;
  const bool grouped = of_groups != contents.end();
  const auto groups = grouped ? read_groups<Row>(database, of_groups->second, profile)
                              : std::vector<std::pair<Row, std::int64_t>>(1);
  IntegerRowReader stored(database, of_rows->second);
  const std::vector<int> places = places_of<Row>(stored.columns());
  require_ids<Row>(
      database, places,
      grouped ? places_of<Row>(IntegerRowReader(database, of_groups->second).columns()) : places);
  rows.reserve(stored.expected_rows());
  support::Progress progress("reading " + database.path().filename().string());
  while (stored.next()) {
    const auto& group =
        groups[grouped ? checked_id(database, stored[0], groups.size(), "group") : 0];
    const std::int64_t id = std::ssize(rows);
    std::int64_t time_ns = group.second;
    auto place = places.begin();
    for_each_column(rows.emplace_back(group.first), [&](const Column& column, auto& field) {
      const int at = *place++;
      if (at < 0) return;
      Cell cell = stored[at];
      if (column.role == Role::position) cell = wrapping_sum(id, cell.value_or(0));
      if (column.role == Role::start || column.role == Role::end) {
        cell = cell ? time_ns = wrapping_sum(time_ns, *cell) : no_time;
      }
      set_integer(database, profile, field, cell);
    });
    show_progress(progress, rows.size(), rows.capacity());
  }
}

}  // namespace memroof::profile::store
