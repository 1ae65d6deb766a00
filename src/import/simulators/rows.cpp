// name,read_bytes,write_bytes,time_ns,latency_ns

#include <fmt/format.h>

#include "import/simulators/readers.hpp"
#include "import/text/table.hpp"

namespace memroof::import::simulators {
namespace {

// A column whose name ends in its unit.
struct Timed {
  std::optional<text::Column> column;
  std::optional<double> unit_ns;
};

Timed timed_column(const text::Table& table, std::initializer_list<std::string_view> stems,
                   const Constants& constants) {
  const std::initializer_list<std::pair<const char*, std::optional<double>>> units{
      {"ns", 1},   {"ps", 1e-3}, {"us", 1e3},
      {"ms", 1e6}, {"s", 1e9},   {"cycles", constants.cycle_ns}};
  for (const std::string_view stem : stems) {
    for (const auto& [unit, unit_ns] : units) {
      const auto column =
          table.find_any({fmt::format("{}_{}", stem, unit), fmt::format("{} ({})", stem, unit),
                          fmt::format("{} [{}]", stem, unit)});
      if (column) return {column, unit_ns};
    }
    if (table.find(stem)) {
      table.fail(fmt::format(
          "the column '{0}' has no unit. Call it {0}_ns, {0}_us, {0}_ms, {0}_s or {0}_cycles.",
          stem));
    }
  }
  return {};
}

// A total below the rows, or a row with no figures, such as one of units.
bool is_no_run(const text::Table& table, std::optional<text::Column> name, bool follows_rows) {
  if (follows_rows && text::names_a_total(table.text(name))) return true;
  for (text::Column column = 0; column < table.columns().size(); ++column) {
    if (column != name && !text::is_absent(table.text(column))) return false;
  }
  return table.text(name).empty();
}

}  // namespace

std::optional<std::string_view> read_bytes_column(const InputFile& file) {
  for (const std::string_view name : {"read_bytes", "bytes_read"}) {
    if (text::has_columns(file, {name})) return name;
  }
  return std::nullopt;
}

model::Simulation read_rows(const InputFile& file, const Constants& constants) {
  text::Table table(file.path,
                    {.required = {*read_bytes_column(file)},
                     .is_remark = [](std::string_view line) { return line.starts_with('#'); }});
  const auto name = table.find_any({"name", "kernel"});
  const auto read = table.find(*read_bytes_column(file));
  const auto written = table.find_any({"write_bytes", "written_bytes", "bytes_written"});
  Timed time = timed_column(table, {"time", "duration"}, constants);
  if (!time.column) time = {table.find("cycles"), constants.cycle_ns};
  const Timed latency = timed_column(table, {"latency", "read_latency"}, constants);
  if (!written)
    table.fail("there is no column write_bytes. Fill it with 0 for a load that only reads.");
  if (!time.column) table.fail("there is no column time_ns.");

  const auto figure = [&](std::optional<text::Column> column, std::optional<double> unit) {
    const auto value = table.number(column);
    if (value && (*value < 0 || *value > 1e24)) {
      table.fail(fmt::format("{} must be from 0 to 1e24.", table.columns()[*column]));
    }
    return value && unit ? std::optional(*value * *unit) : std::nullopt;
  };
  model::Simulation simulation{.format = "CSV", .parts_are_runs = true};
  while (table.next_row()) {
    if (is_no_run(table, name, !simulation.parts.empty())) continue;
    model::Activity row{
        .name = name ? std::string(table.text(name)) : fmt::format("line {}", table.line()),
        .read_bytes = figure(read, 1),
        .write_bytes = figure(written, 1),
        .time_ns = figure(time.column, time.unit_ns),
        .latency_ns = figure(latency.column, latency.unit_ns)};
    if (row.time_ns == 0)
      table.fail("the time is zero, so there is no bandwidth. Leave it empty if it is unknown.");
    row.derive_rates();
    simulation.parts.push_back(std::move(row));
  }
  if (simulation.parts.empty()) throw support::UserError(file.path, "it has a header but no rows.");
  simulation.total = total_of(simulation.parts);
  const char* empty_cell = "a row leaves its bytes or its time empty";
  for (const char* key : {"read_bytes", "write_bytes"}) simulation.unknown[key] = empty_cell;
  for (const char* key : {"time_ns", "bytes_per_s"})
    simulation.unknown[key] = time.unit_ns ? empty_cell : needs_clock;
  if (latency.column && !latency.unit_ns) simulation.unknown["latency_ns"] = needs_clock;
  return simulation;
}

}  // namespace memroof::import::simulators
