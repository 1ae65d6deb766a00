#include "profile/store/counters.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <span>

#include "profile/store/rows.hpp"
#include "support/text.hpp"

namespace memroof::profile::store {
namespace {

constexpr std::string_view json_infinity = "9e999";  // as SQLite spells it

std::string json_array(std::span<const double> values) {
  std::string json = "[";
  for (const double value : values) {
    if (json.size() > 1) json += ',';
    if (std::isnan(value)) {
      json += "null";
    } else if (std::isinf(value)) {
      json.append(value < 0 ? "-" : "").append(json_infinity);
    } else {
      fmt::format_to(std::back_inserter(json), "{}", value);
    }
  }
  return json + "]";
}

bool append_json_array(std::string_view json, std::vector<double>& values) {
  if (!json.starts_with('[') || !json.ends_with(']')) return false;
  if (json == "[]") return true;
  for (const auto item : support::split(json.substr(1, json.size() - 2), ',')) {
    double& value = values.emplace_back(NAN);
    if (item.ends_with(json_infinity)) {
      value = item.starts_with('-') ? -HUGE_VAL : HUGE_VAL;
    } else if (item != "null" &&
               (item.empty() ||
                std::from_chars(item.begin(), item.end(), value).ptr != item.end())) {
      return false;
    }
  }
  return true;
}

}  // namespace

void write_counter_tables(const support::sqlite::Database& database,
                          const std::vector<CounterTable>& tables) {
  database.execute(R"(
CREATE TABLE counter_tables (id INTEGER PRIMARY KEY);
CREATE TABLE counter_names (counter_table INTEGER, position INTEGER, name TEXT);
CREATE TABLE counter_rows (counter_table INTEGER, launch INTEGER, duration_ns REAL, json TEXT);
CREATE VIEW counter_values AS
  SELECT r.counter_table, r.launch, r.duration_ns, n.name AS counter, v.value
  FROM counter_rows r CROSS JOIN json_each(r.json) v
    JOIN counter_names n ON n.counter_table = r.counter_table AND n.position = v.key
  WHERE v.value NOT NULL;
)");
  auto insert_table = database.prepare("INSERT INTO counter_tables VALUES (?)");
  auto insert_name = database.prepare("INSERT INTO counter_names VALUES (?, ?, ?)");
  auto insert_row = database.prepare("INSERT INTO counter_rows VALUES (?, ?, ?, ?)");
  for (Id id = 0; const auto& table : tables) {
    insert_table.run(id);
    const std::size_t width = table.counters.size();
    for (std::size_t i = 0; i < width; ++i) insert_name.run(id, i, table.counters[i]);
    for (std::size_t row = 0; row < table.launches.size(); ++row) {
      insert_row.run(id, table.launches[row], table.duration_ns[row],
                     json_array(std::span(table.values).subspan(row * width, width)));
    }
    ++id;
  }
}

void read_counter_tables(const support::sqlite::Database& database, Profile& profile) {
  auto& tables = profile.counter_tables;
  tables.resize(database.query_integer("SELECT count(*) FROM counter_tables"));
  const auto table_of = [&](const support::sqlite::Statement& row) -> CounterTable& {
    return tables[checked_id(database, row.integer(0), tables.size(), "counter table")];
  };
  for (auto row =
           database.prepare("SELECT counter_table, name FROM counter_names ORDER BY position");
       row.step();) {
    table_of(row).counters.emplace_back(row.text(1));
  }
  auto row = database.prepare(
      "SELECT counter_table, launch, duration_ns, json FROM counter_rows ORDER BY rowid");
  while (row.step()) {
    auto& table = table_of(row);
    table.launches.push_back(
        checked_id(database, row.integer(1), profile.launches.size(), "launch"));
    table.duration_ns.push_back(row.is_null(2) ? NAN : row.real(2));
    if (!append_json_array(row.text(3), table.values) ||
        table.values.size() != table.launches.size() * table.counters.size()) {
      fail_as_damaged(database, "a launch's counters cannot be read");
    }
  }
}

}  // namespace memroof::profile::store
