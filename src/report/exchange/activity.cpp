#include <algorithm>
#include <functional>
#include <set>

#include "report/exchange/tables.hpp"
#include "support/demangle.hpp"

namespace memroof::report::exchange {
namespace {

using profile::Launch;
using profile::Profile;
using profile::Transfer;
using Cell = std::optional<std::int64_t>;

Cell unless_zero(std::uint64_t value) { return value == 0 ? Cell() : Cell(value); }
Cell time_cell(std::int64_t time_ns) { return time_ns == profile::no_time ? Cell() : time_ns; }

// Written only if some row has a value in it.
struct OptionalColumn {
  std::string name;
  std::function<Cell(const Launch&)> of_launch = [](const Launch&) { return Cell(); };
  std::function<Cell(const Transfer&)> of_transfer = [](const Transfer&) { return Cell(); };
};

// Without the column, an importer numbers each process's launches in order of time.
bool dispatch_ids_are_positions(const Profile& profile) {
  std::vector<std::uint32_t> launched(profile.processes.size());
  for (const auto& launch : profile.launches) {
    if (launch.dispatch != launched[launch.process]++) return false;
  }
  return std::ranges::is_sorted(profile.launches, {}, &Launch::start_ns);
}

bool pids_are_distinct(const Profile& profile) {
  std::set<Cell> pids;
  for (const auto& process : profile.processes) pids.insert(process.pid);
  return pids.size() == profile.processes.size();
}

void add_shape_columns(const Profile& profile, std::vector<OptionalColumn>& columns) {
  const auto add = [&](std::string name, auto of_shape) {
    columns.push_back({std::move(name), [&profile, of_shape](const Launch& launch) {
                         return Cell(of_shape(profile.shapes[launch.shape]));
                       }});
  };
  for (std::size_t axis = 0; axis < 3; ++axis) {
    add(std::string("grid_") + "xyz"[axis],
        [axis](const profile::Shape& shape) { return unless_zero(shape.grid[axis]); });
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    add(std::string("block_") + "xyz"[axis],
        [axis](const profile::Shape& shape) { return unless_zero(shape.block[axis]); });
  }
  add("shared_bytes", std::mem_fn(&profile::Shape::shared_bytes));
  add("registers", std::mem_fn(&profile::Shape::registers));
  add("scratch_bytes", std::mem_fn(&profile::Shape::scratch_bytes));
}

std::vector<OptionalColumn> optional_columns(const Profile& profile) {
  std::vector<OptionalColumn> columns;
  const auto add_for_all = [&](const char* name, auto of_work) {
    columns.push_back({name, of_work, of_work});
  };
  if (profile.devices.size() > 1)
    add_for_all("device", [](const profile::Work& work) { return Cell(work.device); });
  if (!pids_are_distinct(profile))
    add_for_all("process", [](const profile::Work& work) { return Cell(work.process); });
  add_for_all("graph", [](const profile::Work& work) { return unless_zero(work.graph); });
  add_for_all("correlation",
              [](const profile::Work& work) { return unless_zero(work.correlation); });
  add_shape_columns(profile, columns);
  const bool counted = !profile.counter_tables.empty();
  bool referred_to = counted;
  profile::for_each_id_of<Launch>(profile, [&](profile::Id) { referred_to = true; });
  if (referred_to) {
    columns.push_back(
        {"launch", [&](const Launch& launch) { return Cell(&launch - profile.launches.data()); }});
  }
  bool transfers_referred_to = false;
  profile::for_each_id_of<Transfer>(profile, [&](profile::Id) { transfers_referred_to = true; });
  if (transfers_referred_to) {
    columns.push_back({.name = "transfer", .of_transfer = [&](const Transfer& transfer) {
                         return Cell(&transfer - profile.transfers.data());
                       }});
  }
  if (referred_to || !dispatch_ids_are_positions(profile)) {
    columns.push_back({"dispatch", [](const Launch& launch) { return Cell(launch.dispatch); }});
  }
  columns.push_back(
      {"replayed", [](const Launch& launch) { return launch.replayed ? Cell(1) : Cell(); }});
  columns.push_back({"node", [](const Launch& launch) { return unless_zero(launch.node); }});
  columns.push_back({.name = "peer_device", .of_transfer = [](const Transfer& copy) {
                       return copy.peer_device == profile::no_id ? Cell() : Cell(copy.peer_device);
                     }});
  std::erase_if(columns, [&](const OptionalColumn& column) {
    return std::ranges::none_of(profile.launches, &Cell::has_value, std::cref(column.of_launch)) &&
           std::ranges::none_of(profile.transfers, &Cell::has_value, std::cref(column.of_transfer));
  });
  return columns;
}

// The symbol is shorter, and gives both names back.
std::vector<std::string_view> kernel_spellings(const Profile& profile) {
  std::vector<std::string_view> spellings;
  spellings.reserve(profile.kernels.size());
  for (const auto& kernel : profile.kernels) {
    spellings.emplace_back(
        support::demangled(kernel.mangled_name) == kernel.name ? kernel.mangled_name : kernel.name);
  }
  return spellings;
}

std::string transfer_name(const Transfer& transfer) {
  if (transfer.kind == profile::TransferKind::fill && transfer.direction == Direction::d2d) {
    return "memset";
  }
  std::string name(word_of(transfer.direction));
  if (transfer.host_memory > profile::HostMemory::none) {
    name.append(" ").append(word_of(transfer.host_memory));
  }
  return name;
}

}  // namespace

void write_activity(const Profile& profile, CsvFile& file) {
  const auto columns = optional_columns(profile);
  const auto kernels = kernel_spellings(profile);
  for (const auto* name : {"pid", "kind", "start_ns", "end_ns", "stream", "bytes", "name"})
    file.text(name);
  for (const auto& column : columns) file.text(column.name);
  file.end_row();

  const auto start_row = [&](const profile::Work& work, std::string_view kind) -> CsvFile& {
    file.integer(profile.processes[work.process].pid).text(kind);
    return file.integer(time_cell(work.start_ns))
        .integer(time_cell(work.end_ns))
        .integer(work.stream);
  };
  auto transfer = profile.transfers.begin();
  const auto write_transfers_before = [&](std::int64_t time_ns) {
    for (; transfer != profile.transfers.end() && transfer->start_ns < time_ns; ++transfer) {
      start_row(*transfer, word_of(transfer->kind))
          .integer(transfer->bytes)
          .text(transfer_name(*transfer));
      for (const auto& column : columns) file.integer(column.of_transfer(*transfer));
      file.end_row();
    }
  };
  for (std::size_t done = 0; const auto& launch : profile.launches) {
    write_transfers_before(launch.start_ns);
    start_row(launch, "kernel").integer({}).text(kernels[launch.kernel]);
    for (const auto& column : columns) file.integer(column.of_launch(launch));
    file.end_row();
    file.show_progress(done++, profile.launches.size());
  }
  write_transfers_before(INT64_MAX);
}

}  // namespace memroof::report::exchange
