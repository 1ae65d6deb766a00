// The real tables end in a suffix for each run. The views without it are read here, and their ids
// are unique only within a `guid`. Work and the call that issued it share a `stack_id`.

#include "import/formats/rocpd/database.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "import/database_file.hpp"
#include "import/formats/amd/agent.hpp"
#include "import/formats/amd/counter_rows.hpp"
#include "import/formats/amd/execution.hpp"
#include "support/error.hpp"

namespace memroof::import::rocpd {
namespace {

using support::sqlite::Database;
using support::sqlite::Statement;

void check_schema_version(const Database& database) {
  constexpr std::int64_t known_version = 3;
  const std::int64_t version =
      database.query_integer("SELECT value FROM rocpd_metadata WHERE tag = 'schema_version'");
  if (version == known_version) return;
  throw support::UserError(
      database.path(),
      fmt::format("is a rocpd database of schema version {}, and memroof reads version {}. Export "
                  "it with 'rocpd convert -i FILE --output-format csv' and give that folder.",
                  version, known_version));
}

// Calls `take` on the JSON of an `extdata` column, unless that is empty.
void read_extdata(const Database& database, std::string_view json,
                  const std::function<void(const text::JsonRecord&)>& take) {
  if (json.empty()) return;
  text::read_json_sections(json, database.path(), std::array{text::JsonSection{"", take}});
}

Statement rows_of_run(const Database& database, std::string_view guid, std::string_view query) {
  Statement rows = database.prepare(query);
  rows.bind(1, guid);
  return rows;
}

amd::Agents database_agents(const Database& database, std::string_view guid) {
  amd::Agents agents;
  auto row = rows_of_run(database, guid, R"(
      SELECT logical_index, name, product_name, extdata FROM rocpd_info_agent
      WHERE guid = ?1 AND type = 'GPU')");
  while (row.step()) {
    auto device = amd::agent_device(row.text(1), row.text(2),
                                    [](std::string_view) { return std::optional<double>(); });
    read_extdata(database, row.text(3), [&](const text::JsonRecord& details) {
      if (auto detailed = amd::agent_device(details)) device = std::move(detailed);
    });
    if (device) agents.by_number[row.integer(0)] = std::move(*device);
  }
  return agents;
}

class RunReader {
 public:
  RunReader(Database database, std::string guid)
      : database_(std::move(database)),
        guid_(std::move(guid)),
        execution_(database_.path(), "rocprofv3", database_agents(database_, guid_)) {}

  Part read() {
    read_process();
    read_dispatches();
    read_counters();
    read_copies();
    read_regions();
    return execution_.finish();
  }

 private:
  [[nodiscard]] Statement rows(std::string_view query) const {
    return rows_of_run(database_, guid_, query);
  }

  // Every query of events starts with these five columns.
  static amd::Event event_of(const Statement& row) {
    return {.times = {row.integer(0), row.integer(1)},
            .thread = row.integer(2),
            .stream = row.integer(3),
            .correlation = row.integer(4)};
  }

  void read_process() {
    execution_.run().uuid = guid_;
    auto row = rows(R"(
        SELECT P.pid, P.command, N.hostname FROM rocpd_info_process P
        LEFT JOIN rocpd_info_node N ON N.id = P.nid AND N.guid = P.guid WHERE P.guid = ?1)");
    if (!row.step()) return;
    execution_.process(row.optional_integer(0));
    execution_.run().command = row.text(1);
    execution_.run().host = row.text(2);
  }

  void read_dispatches() {
    auto row = rows(R"(
        SELECT K."start", K."end", K.tid, K.stream_id, E.stack_id, K.event_id, K.dispatch_id,
               A.logical_index, COALESCE(NULLIF(S.display_name, ''), S.kernel_name),
               K.grid_size_x, K.grid_size_y, K.grid_size_z,
               K.workgroup_size_x, K.workgroup_size_y, K.workgroup_size_z,
               K.group_segment_size, K.private_segment_size, S.arch_vgpr_count, S.accum_vgpr_count
        FROM rocpd_kernel_dispatch K
        LEFT JOIN rocpd_event E ON E.id = K.event_id AND E.guid = K.guid
        LEFT JOIN rocpd_info_agent A ON A.id = K.agent_id AND A.guid = K.guid
        LEFT JOIN rocpd_info_kernel_symbol S ON S.id = K.kernel_id AND S.guid = K.guid
        WHERE K.guid = ?1)");
    while (row.step()) {
      amd::Dispatch dispatch{event_of(row), row.text(8), row.optional_integer(6), row.integer(7)};
      dispatch.grid_items = {row.integer(9), row.integer(10), row.integer(11)};
      dispatch.workgroup = {row.integer(12), row.integer(13), row.integer(14)};
      dispatch.lds_bytes = row.optional_integer(15);
      dispatch.scratch_bytes = row.optional_integer(16);
      dispatch.vector_registers = row.optional_integer(17);
      dispatch.accumulation_registers = row.optional_integer(18);
      const profile::Id launch = execution_.add_launch(dispatch);
      if (!row.is_null(5)) launch_of_event_[row.integer(5)] = launch;
    }
  }

  // A row for each instance of a counter, which add up.
  void read_counters() {
    amd::CounterRows counters;
    auto row = rows(R"(
        SELECT V.event_id, C.name, V.value FROM rocpd_pmc_event V
        JOIN rocpd_info_pmc C ON C.id = V.pmc_id AND C.guid = V.guid
        WHERE V.guid = ?1 AND V.value IS NOT NULL)");
    while (row.step()) {
      const auto launch = launch_of_event_.find(row.integer(0));
      if (launch == launch_of_event_.end()) continue;  // a sample that belongs to no dispatch
      counters.add(launch->second, counters.column(row.text(1)), row.real(2));
    }
    counters.give_rows_of_launches_to(execution_);
  }

  void read_copies() {
    auto row = rows(R"(
        SELECT M."start", M."end", M.tid, M.stream_id, E.stack_id, S.string,
               SOURCE.logical_index, DESTINATION.logical_index, M.size
        FROM rocpd_memory_copy M
        LEFT JOIN rocpd_event E ON E.id = M.event_id AND E.guid = M.guid
        LEFT JOIN rocpd_string S ON S.id = M.name_id AND S.guid = M.guid
        LEFT JOIN rocpd_info_agent SOURCE ON SOURCE.id = M.src_agent_id AND SOURCE.guid = M.guid
        LEFT JOIN rocpd_info_agent DESTINATION
               ON DESTINATION.id = M.dst_agent_id AND DESTINATION.guid = M.guid
        WHERE M.guid = ?1)");
    while (row.step()) {
      execution_.add_copy(
          {event_of(row), row.text(5), row.integer(6), row.integer(7), row.optional_integer(8)});
    }
  }

  void read_regions() {
    auto row = rows(R"(
        SELECT R."start", R."end", R.tid, 0, E.stack_id, S.string, CATEGORY.string, E.extdata
        FROM rocpd_region R
        LEFT JOIN rocpd_event E ON E.id = R.event_id AND E.guid = R.guid
        LEFT JOIN rocpd_string S ON S.id = R.name_id AND S.guid = R.guid
        LEFT JOIN rocpd_string CATEGORY ON CATEGORY.id = E.category_id AND CATEGORY.guid = R.guid
        WHERE R.guid = ?1)");
    while (row.step()) {
      std::string name(row.text(5));
      if (row.text(6).starts_with("MARKER")) {
        read_extdata(database_, row.text(7), [&](const text::JsonRecord& details) {
          if (!details.text("message").empty()) name = details.text("message");
        });
      }
      execution_.add_host_event(row.text(6), name, event_of(row));
    }
  }

  Database database_;
  std::string guid_;
  amd::Execution execution_;
  std::unordered_map<std::int64_t, profile::Id> launch_of_event_;
};

}  // namespace

bool is_database(const InputFile& file) {
  // The .rpd files of ROCm's older tracer have rocpd_metadata too, with other tables.
  return file.is_database() && file.head.find("rocpd_metadata") != std::string::npos &&
         file.head.find("rocpd_info_") != std::string::npos;
}

std::vector<Part> read_database(const InputFile& file) {
  const Database database = open_database(file.path);
  check_schema_version(database);
  std::vector<Part> parts;
  for (auto run = database.prepare("SELECT DISTINCT guid FROM rocpd_info_process"); run.step();) {
    parts.push_back(RunReader(database, std::string(run.text(0))).read());
  }
  return parts;
}

}  // namespace memroof::import::rocpd
