#include "profile/store/activity.hpp"
#include "profile/store/rows.hpp"
#include "support/messages.hpp"

namespace memroof::profile::store {
namespace {

using support::sqlite::Database;

// A site is read as a row whose start is the base.
template <typename Row>
void restore_times(Row& row, Cell start, Cell duration) {
  const std::int64_t from_ns = wrapping_sum(row.start_ns, start.value_or(0));
  row.start_ns = start ? from_ns : no_time;
  row.end_ns = duration ? wrapping_sum(from_ns, *duration) : no_time;
}

template <typename Integer>
Integer as(Cell cell) {
  return static_cast<Integer>(cell.value_or(0));
}

template <typename Enum>
Enum checked_enum(const Database& database, Cell cell, Enum last) {
  return static_cast<Enum>(
      checked_id(database, cell, static_cast<std::size_t>(last) + 1, "kind of transfer"));
}

// The site's device, process, stream and graph, in columns from `first` on.
void read_place(const Database& database, const Profile& profile, const IntegerRowReader& site,
                std::size_t first, Work& work) {
  work.start_ns = as<std::int64_t>(site[0]);
  work.device = checked_id(database, site[first], profile.devices.size(), "device");
  work.process = checked_id(database, site[first + 1], profile.processes.size(), "process");
  work.stream = as<std::uint32_t>(site[first + 2]);
  work.graph = as<std::uint32_t>(site[first + 3]);
}

std::vector<Launch> read_launch_sites(const Database& database, const Profile& profile) {
  std::vector<Launch> sites;
  for (IntegerRowReader row(database, "launch_sites", 8); row.next();) {
    Launch& site = sites.emplace_back();
    site.kernel = checked_id(database, row[1], profile.kernels.size(), "kernel");
    site.shape = checked_id(database, row[2], profile.shapes.size(), "launch shape");
    read_place(database, profile, row, 3, site);
    site.replayed = as<bool>(row[7]);
  }
  return sites;
}

std::vector<Transfer> read_transfer_sites(const Database& database, const Profile& profile) {
  std::vector<Transfer> sites;
  for (IntegerRowReader row(database, "transfer_sites", 9); row.next();) {
    Transfer& site = sites.emplace_back();
    site.kind = checked_enum(database, row[1], TransferKind::fault);
    site.direction = checked_enum(database, row[2], Direction::h2h);
    site.host_memory = checked_enum(database, row[3], HostMemory::managed);
    if (row[4] != no_id)
      site.peer_device = checked_id(database, row[4], profile.devices.size(), "device");
    read_place(database, profile, row, 5, site);
  }
  return sites;
}

std::vector<HostSpan> read_host_sites(const Database& database, const Profile& profile) {
  std::vector<HostSpan> sites;
  for (IntegerRowReader row(database, "host_sites", 4); row.next();) {
    sites.push_back({.start_ns = as<std::int64_t>(row[0]),
                     .name = checked_id(database, row[1], profile.names.size(), "name"),
                     .process = checked_id(database, row[2], profile.processes.size(), "process"),
                     .thread = as<std::uint32_t>(row[3])});
  }
  return sites;
}

// Each row begins with its site, start and duration; `read_rest` takes the other columns.
template <typename Row, typename Site, typename ReadRest>
std::vector<Row> read_site_rows(const Database& database, const char* table, std::size_t columns,
                                const std::vector<Site>& sites, ReadRest read_rest) {
  support::Progress progress("reading " + database.path().filename().string());
  IntegerRowReader stored(database, table, columns);
  std::vector<Row> rows;
  rows.reserve(stored.expected_rows());
  while (stored.next()) {
    Row row{sites[checked_id(database, stored[0], sites.size(), "site")]};
    restore_times(row, stored[1], stored[2]);
    read_rest(row, stored, static_cast<std::int64_t>(rows.size()));
    rows.push_back(row);
    if (rows.size() % 65536 == 0) {
      progress.update(static_cast<double>(rows.size()) / static_cast<double>(rows.capacity()));
    }
  }
  return rows;
}

// A file may lack an optional table, but not one that it has a checksum for.
bool was_written(const Database& database, std::string_view table) {
  auto stated = database.prepare("SELECT 1 FROM checksums WHERE table_name = ?");
  stated.bind(1, table);
  return stated.step() || database.has_table(table);
}

void read_queue_times(const Database& database, Profile& profile) {
  IntegerRowReader row(database, "queue_time_rows", 4);
  profile.queue_times.reserve(row.expected_rows());
  while (row.next()) {
    profile.queue_times.push_back(
        {.queued_ns = row[2].value_or(no_time),
         .submitted_ns = row[3] ? wrapping_sum(row[2].value_or(0), *row[3]) : no_time,
         .process = checked_id(database, row[0], profile.processes.size(), "process"),
         .correlation = as<std::uint64_t>(row[1])});
  }
}

}  // namespace

void read_activity(const Database& database, Profile& profile) {
  profile.launches = read_site_rows<Launch>(
      database, "launch_rows", 5, read_launch_sites(database, profile),
      [](Launch& launch, const IntegerRowReader& row, std::int64_t id) {
        launch.correlation = as<std::uint64_t>(row[3]);
        launch.dispatch = static_cast<std::uint32_t>(wrapping_sum(id, row[4].value_or(0)));
      });
  profile.transfers = read_site_rows<Transfer>(
      database, "transfer_rows", 5, read_transfer_sites(database, profile),
      [](Transfer& transfer, const IntegerRowReader& row, std::int64_t /*id*/) {
        transfer.correlation = as<std::uint64_t>(row[3]);
        if (row[4]) transfer.bytes = as<std::uint64_t>(row[4]);
      });
  const auto host_sites = read_host_sites(database, profile);
  profile.api_calls =
      read_site_rows<ApiCall>(database, "api_call_rows", 4, host_sites,
                              [](ApiCall& call, const IntegerRowReader& row, std::int64_t /*id*/) {
                                call.correlation = as<std::uint64_t>(row[3]);
                              });
  profile.ranges =
      read_site_rows<Range>(database, "range_rows", 3, host_sites, [](const auto&...) {});
  if (was_written(database, "operator_call_rows")) {
    profile.operator_calls = read_site_rows<OperatorCall>(
        database, "operator_call_rows", 5, host_sites,
        [&](OperatorCall& call, const IntegerRowReader& row, std::int64_t /*id*/) {
          call.correlation = as<std::uint64_t>(row[3]);
          if (row[4]) call.inputs = checked_id(database, row[4], profile.names.size(), "name");
        });
  }
  if (was_written(database, "queue_time_rows")) read_queue_times(database, profile);
}

}  // namespace memroof::profile::store
