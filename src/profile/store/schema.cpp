#include "profile/store/schema.hpp"

#include <fmt/core.h>

#include "profile/store.hpp"

namespace memroof::profile::store {
namespace {

constexpr const char* small_tables = R"(
CREATE TABLE runs (id INTEGER PRIMARY KEY, uuid TEXT, source TEXT, host TEXT, command TEXT,
  pass INTEGER, clock_origin_ns INTEGER, has_timeline INTEGER, exit_status INTEGER);
CREATE TABLE run_settings (run INTEGER, key TEXT, value TEXT);
CREATE TABLE devices (id INTEGER PRIMARY KEY, run INTEGER, vendor TEXT, name TEXT, arch TEXT,
  uuid TEXT, ordinal INTEGER, ceilings TEXT);
CREATE TABLE device_properties (device INTEGER, key TEXT, value REAL);
CREATE TABLE processes (id INTEGER PRIMARY KEY, run INTEGER, pid INTEGER, rank INTEGER,
  command TEXT);
CREATE TABLE kernels (id INTEGER PRIMARY KEY, name TEXT, mangled_name TEXT);
CREATE TABLE shapes (id INTEGER PRIMARY KEY, grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,
  block_x INTEGER, block_y INTEGER, block_z INTEGER, shared_bytes INTEGER, registers INTEGER,
  scratch_bytes INTEGER);
CREATE TABLE names (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE losses (id TEXT, text TEXT, count INTEGER, time_ns INTEGER);
CREATE TABLE notes (id TEXT, text TEXT, warning INTEGER);
)";

// What many rows have in common is stored once, as a site, and their times count from its base.
constexpr const char* large_tables = R"(
CREATE TABLE launch_sites (id INTEGER PRIMARY KEY, base_ns INTEGER, kernel INTEGER, shape INTEGER,
  device INTEGER, process INTEGER, stream INTEGER, graph INTEGER, replayed INTEGER);
CREATE TABLE launch_rows (id INTEGER PRIMARY KEY, site INTEGER, start INTEGER, duration INTEGER,
  correlation INTEGER, dispatch_less_id INTEGER);
CREATE TABLE transfer_sites (id INTEGER PRIMARY KEY, base_ns INTEGER, kind INTEGER,
  direction INTEGER, host_memory INTEGER, peer_device INTEGER, device INTEGER, process INTEGER,
  stream INTEGER, graph INTEGER);
CREATE TABLE transfer_rows (id INTEGER PRIMARY KEY, site INTEGER, start INTEGER, duration INTEGER,
  correlation INTEGER, bytes INTEGER);
CREATE TABLE host_sites (id INTEGER PRIMARY KEY, base_ns INTEGER, name INTEGER, process INTEGER,
  thread INTEGER);
CREATE TABLE api_call_rows (id INTEGER PRIMARY KEY, site INTEGER, start INTEGER, duration INTEGER,
  correlation INTEGER);
CREATE TABLE range_rows (id INTEGER PRIMARY KEY, site INTEGER, start INTEGER, duration INTEGER);
CREATE TABLE operator_call_rows (id INTEGER PRIMARY KEY, site INTEGER, start INTEGER,
  duration INTEGER, correlation INTEGER, inputs INTEGER);
CREATE TABLE queue_time_rows (id INTEGER PRIMARY KEY, process INTEGER, correlation INTEGER,
  queued INTEGER, submitted INTEGER);
CREATE TABLE checksums (table_name TEXT, row_count INTEGER, checksum INTEGER);

CREATE TABLE counter_tables (id INTEGER PRIMARY KEY);
CREATE TABLE counter_names (counter_table INTEGER, position INTEGER, name TEXT);
CREATE TABLE counter_rows (counter_table INTEGER, launch INTEGER, duration_ns REAL, json TEXT);
CREATE TABLE sample_series (id INTEGER PRIMARY KEY, device INTEGER);
CREATE TABLE sample_counters (series INTEGER, position INTEGER, name TEXT);
CREATE TABLE sample_blocks (series INTEGER, start_ns INTEGER, end_ns INTEGER, samples INTEGER,
  packed BLOB);
)";

constexpr const char* views = R"(
CREATE VIEW launches AS
  SELECT r.id, k.name, s.kernel, s.shape, s.device, s.process, s.stream, s.graph,
    s.base_ns + r.start AS start_ns, s.base_ns + r.start + r.duration AS end_ns,
    CASE WHEN r.start NOT NULL THEN r.duration END AS duration_ns,
    r.correlation, r.id + r.dispatch_less_id AS dispatch, s.replayed
  FROM launch_rows r JOIN launch_sites s ON s.id = r.site JOIN kernels k ON k.id = s.kernel;
CREATE VIEW kernel_times AS
  SELECT name, kernel, device, count(*) AS calls, sum(duration_ns) AS time_ns
  FROM launches WHERE NOT replayed GROUP BY kernel, device;
CREATE VIEW transfers AS
  SELECT r.id, CASE s.kind WHEN 0 THEN 'copy' WHEN 1 THEN 'fill' WHEN 2 THEN 'map'
      WHEN 3 THEN 'unmap' WHEN 4 THEN 'migration' WHEN 5 THEN 'fault' END AS kind,
    CASE s.direction WHEN 1 THEN 'h2d' WHEN 2 THEN 'd2h' WHEN 3 THEN 'd2d' WHEN 4 THEN 'p2p'
      WHEN 5 THEN 'h2h' END AS direction,
    CASE s.host_memory WHEN 1 THEN 'none' WHEN 2 THEN 'pageable' WHEN 3 THEN 'pinned'
      WHEN 4 THEN 'managed' END AS host_memory,
    r.bytes, s.device, nullif(s.peer_device, 4294967295) AS peer_device, s.process, s.stream,
    s.graph, s.base_ns + r.start AS start_ns, s.base_ns + r.start + r.duration AS end_ns,
    CASE WHEN r.start NOT NULL THEN r.duration END AS duration_ns, r.correlation
  FROM transfer_rows r JOIN transfer_sites s ON s.id = r.site;
CREATE VIEW api_calls AS
  SELECT r.id, n.name, s.process, s.thread, s.base_ns + r.start AS start_ns,
    s.base_ns + r.start + r.duration AS end_ns, r.duration AS duration_ns, r.correlation
  FROM api_call_rows r JOIN host_sites s ON s.id = r.site JOIN names n ON n.id = s.name;
CREATE VIEW ranges AS
  SELECT r.id, n.name, s.process, s.thread, s.base_ns + r.start AS start_ns,
    s.base_ns + r.start + r.duration AS end_ns, r.duration AS duration_ns
  FROM range_rows r JOIN host_sites s ON s.id = r.site JOIN names n ON n.id = s.name;
CREATE VIEW operator_calls AS
  SELECT r.id, n.name, i.name AS inputs, s.process, s.thread, s.base_ns + r.start AS start_ns,
    s.base_ns + r.start + r.duration AS end_ns, r.duration AS duration_ns, r.correlation
  FROM operator_call_rows r JOIN host_sites s ON s.id = r.site JOIN names n ON n.id = s.name
    LEFT JOIN names i ON i.id = r.inputs;
CREATE VIEW queue_times AS
  SELECT id, process, correlation, queued AS queued_ns,
    coalesce(queued, 0) + submitted AS submitted_ns
  FROM queue_time_rows;
CREATE VIEW counter_values AS
  SELECT r.counter_table, r.launch, r.duration_ns, n.name AS counter, v.value
  FROM counter_rows r CROSS JOIN json_each(r.json) v
    JOIN counter_names n ON n.counter_table = r.counter_table AND n.position = v.key
  WHERE v.value NOT NULL;
)";

}  // namespace

std::string schema() {
  return fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {} {} {}",
                     store_application_id, store_format, small_tables, large_tables, views);
}

}  // namespace memroof::profile::store
