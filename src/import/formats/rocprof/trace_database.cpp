// Tables HIP and HSA hold calls, OPS and KERN kernels, and COPY copies. "Index" links them.

#include <fmt/format.h>

#include "import/database_file.hpp"
#include "import/formats/rocprof/trace.hpp"

namespace memroof::import::rocprof {
namespace {

// Which columns a table has depends on what was traced.
support::sqlite::Statement select_trace_rows(const support::sqlite::Database& database,
                                             std::string_view table) {
  const auto column = [&](std::initializer_list<std::string_view> names) -> std::string {
    for (const std::string_view name : names) {
      if (database.has_column(table, name)) return fmt::format("\"{}\"", name);
    }
    return "NULL";
  };
  return database.prepare(fmt::format(
      "SELECT BeginNs, EndNs, {}, {}, {}, {}, {}, {}, {} FROM \"{}\"", column({"pid"}),
      column({"tid"}), column({"stream-id", "queue-id"}),
      table == "KERN" ? "NULL" : column({"Index"}),  // there it numbers the dispatches
      column({"Name", "KernelName"}), column({"args"}), column({"dev-id", "gpu-id"}), table));
}

amd::Event event_of_trace_row(const support::sqlite::Statement& row) {
  return {.times = {row.integer(0), row.integer(1)},
          .pid = row.optional_integer(2),
          .thread = row.integer(3),
          .stream = row.integer(4),
          .correlation = row.integer(5)};
}

}  // namespace

bool is_trace_database(const InputFile& file) {
  const auto creates = [&](std::string_view table) {
    return file.head.find(fmt::format("CREATE TABLE {} (", table)) != std::string::npos;
  };
  return file.is_database() && file.head.find("\"BeginNs\"") != std::string::npos &&
         (creates("HIP") || creates("HSA") || creates("OPS") || creates("KERN"));
}

Trace read_trace_database(const InputFile& file) {
  const auto database = open_database(file.path);
  const auto is_timed = [&](std::string_view table) {
    return database.has_table(table) && database.has_column(table, "BeginNs");
  };
  Trace trace;
  for (const std::string_view table : {"HIP", "HSA"}) {
    if (!is_timed(table)) continue;
    for (auto row = select_trace_rows(database, table); row.step();) {
      trace.calls.push_back(
          {event_of_trace_row(row), std::string(row.text(6)), std::string(row.text(7))});
    }
  }
  const auto add_operations = [&](std::string_view table) {
    if (!is_timed(table)) return;
    for (auto row = select_trace_rows(database, table); row.step();) {
      trace.operations.push_back(
          {event_of_trace_row(row), std::string(row.text(6)), row.integer(8)});
    }
  };
  add_operations("OPS");
  if (trace.operations.empty()) add_operations("KERN");  // a trace of HSA alone
  add_operations("COPY");
  return trace;
}

}  // namespace memroof::import::rocprof
