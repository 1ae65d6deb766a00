#pragma once

// A table that is stored as it is declared. A map is a table of its own, as in run_settings.

#include <fmt/ranges.h>

#include <cmath>

#include "profile/store/fields.hpp"

namespace memroof::profile::store {

template <typename Row>
std::string name_of_map(const Column& column) {
  return fmt::format("{}_{}", table_of<Row>.row_name, column.name);
}

template <typename Field>
constexpr const char* sql_type = TextField<Field>   ? "TEXT"
                                 : RealField<Field> ? "REAL"
                                                    : "INTEGER";

// Rows are numbered, unless a column of their own is called `id`.
template <typename Row>
bool is_numbered() {
  bool numbered = true;
  const Row row{};
  for_each_column(row, [&](const Column& column, const auto&) { numbered &= column.name != "id"; });
  return numbered;
}

template <typename Row>
void write_small_table(const Database& database, const std::vector<Row>& rows) {
  const bool numbered = is_numbered<Row>();
  std::vector<std::string> columns;
  if (numbered) columns.emplace_back("id INTEGER PRIMARY KEY");
  const Row blank{};
  for_each_column(blank, [&]<typename Field>(const Column& column, const Field&) {
    if constexpr (MapField<Field>) {
      database.execute(fmt::format("CREATE TABLE {} ({} INTEGER, key TEXT, value {})",
                                   name_of_map<Row>(column), table_of<Row>.row_name,
                                   sql_type<typename Field::mapped_type>));
    } else {
      columns.push_back(fmt::format("\"{}\" {}", column.name, sql_type<Field>));
    }
  });
  database.execute(
      fmt::format("CREATE TABLE {} ({})", table_of<Row>.name, fmt::join(columns, ", ")));
  auto insert = database.prepare(fmt::format("INSERT INTO {} VALUES ({})", table_of<Row>.name,
                                             fmt::join(std::vector(columns.size(), '?'), ",")));
  for (Id id = 0; id < rows.size(); ++id) {
    int parameter = 0;
    if (numbered) insert.bind(++parameter, id);
    for_each_column(rows[id], [&]<typename Field>(const Column& column, const Field& field) {
      if constexpr (MapField<Field>) {
        auto entry = database.prepare(
            fmt::format("INSERT INTO {} VALUES (?, ?, ?)", name_of_map<Row>(column)));
        for (const auto& [key, value] : field) entry.run(id, key, value);
      } else if constexpr (TextField<Field> || RealField<Field>) {
        insert.bind(++parameter, field);
      } else {
        insert.bind(++parameter, integer_of(column, field));
      }
    });
    insert.step();
  }
  add_to_contents(database, table_of<Row>.name, std::ssize(rows), std::nullopt);
}

template <typename Field>
void read_field(const Database& database, const Profile& profile,
                const support::sqlite::Statement& row, int column, Field& field) {
  if constexpr (TextField<Field>) {
    field = row.text(column);
  } else if constexpr (RealField<Field>) {
    field = row.is_null(column) ? NAN : row.real(column);
  } else {
    set_integer(database, profile, field, row.optional_integer(column));
  }
}

template <typename Row>
void read_maps(const Database& database, const Profile& profile, std::vector<Row>& rows) {
  const Row blank{};
  for_each_column(blank, [&]<typename Map>(const Column& map, const Map&) {
    if constexpr (MapField<Map>) {
      auto pair = database.prepare(fmt::format("SELECT * FROM {}", name_of_map<Row>(map)));
      while (pair.step()) {
        Row& row = rows[checked_id(database, pair.integer(0), rows.size(), table_of<Row>.row_name)];
        for_each_column(row, [&]<typename Field>(const Column& column, Field& field) {
          if constexpr (std::same_as<Field, Map>) {
            if (column.name != map.name) return;
            read_field(database, profile, pair, 2, field[std::string(pair.text(1))]);
          }
        });
      }
    }
  });
}

// A column that the file lacks keeps its default.
template <typename Row>
void read_small_table(const Database& database, const Contents& contents, const Profile& profile,
                      std::vector<Row>& rows) {
  constexpr std::string_view name = table_of<Row>.name;
  const auto entry = contents.find(name);
  if (entry == contents.end()) return;
  const bool numbered = is_numbered<Row>();
  auto query = database.prepare(
      fmt::format("SELECT * FROM {} ORDER BY {}", name, numbered ? "id" : "rowid"));
  const std::vector<int> places = places_of<Row>(query.column_names());
  require_ids<Row>(database, places, places);
  while (query.step()) {
    // A row's id is its position, so one that is missing would give its place to the next.
    if (numbered && query.integer(0) != std::ssize(rows)) fail_as_changed(database, name);
    auto place = places.begin();
    for_each_column(rows.emplace_back(), [&]<typename Field>(const Column&, Field& field) {
      const int column = *place++;
      if constexpr (!MapField<Field>) {
        if (column >= 0) read_field(database, profile, query, column, field);
      }
    });
  }
  if (entry->second.rows.value_or(std::ssize(rows)) != std::ssize(rows)) {
    fail_as_changed(database, name);
  }
  read_maps(database, profile, rows);
}

}  // namespace memroof::profile::store
