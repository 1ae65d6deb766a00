#include "import/formats/spool/process_records.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <span>

#include "import/formats/spool/opencl_clock.hpp"
#include "support/demangle.hpp"

namespace memroof::import::spools {
namespace {

Direction direction_of(const spool::Transfer& transfer) {
  switch (transfer.movement) {
    case spool::Movement::fill:
      return transfer.destination == spool::Memory::pinned ? Direction::d2h : Direction::d2d;
    case spool::Movement::h2d:
      return Direction::h2d;
    case spool::Movement::d2h:
      return Direction::d2h;
    case spool::Movement::d2d:
      return Direction::d2d;
    case spool::Movement::p2p:
      return Direction::p2p;
    case spool::Movement::h2h:
      return Direction::h2h;
    default:
      return Direction::unknown;
  }
}

// The slower kind decides where both ends are on the host.
profile::HostMemory host_memory_of(const spool::Transfer& transfer) {
  const auto either_is = [&](spool::Memory kind) {
    return transfer.source == kind || transfer.destination == kind;
  };
  if (either_is(spool::Memory::pageable)) return profile::HostMemory::pageable;
  if (either_is(spool::Memory::managed)) return profile::HostMemory::managed;
  if (either_is(spool::Memory::pinned)) return profile::HostMemory::pinned;
  const auto direction = direction_of(transfer);
  const bool on_devices = direction == Direction::d2d || direction == Direction::p2p;
  return on_devices ? profile::HostMemory::none : profile::HostMemory::unknown;
}

profile::TransferKind kind_of(const spool::OpenclCommand& command) {
  if (command.work == spool::OpenclWork::map) return profile::TransferKind::map;
  if (command.work == spool::OpenclWork::unmap) return profile::TransferKind::unmap;
  return command.movement == spool::Movement::fill ? profile::TransferKind::fill
                                                   : profile::TransferKind::copy;
}

// Where the driver chose the work-group's size, the grid is in work-items, to keep sizes apart.
profile::Shape shape_of(const spool::OpenclCommand& command) {
  profile::Shape shape{.block = command.local_size,
                       .shared_bytes = static_cast<std::uint32_t>(command.bytes)};
  for (std::size_t axis = 0; axis < shape.grid.size(); ++axis) {
    const std::uint64_t group = std::max(command.local_size[axis], 1U);
    shape.grid[axis] = (command.global_size[axis] + group - 1) / group;
  }
  return shape;
}

}  // namespace

ProcessRecords::ProcessRecords(Assembly& assembly, std::int64_t pid, std::string_view command)
    : assembly_(assembly),
      profile_(assembly.builder.profile),
      process_(profile::append(profile_.processes, {.pid = pid, .command = std::string(command)})),
      first_launch_(profile_.launches.size()),
      first_transfer_(profile_.transfers.size()) {
  profile::for_each_table(profile_, [&](const auto& rows) { first_rows_.push_back(rows.size()); });
}

void ProcessRecords::add(const spool::Entry& entry) {
  switch (entry.type) {
    case spool::Type::name:
      names_.push_back({std::string(entry.tail<spool::Name>())});
      break;
    case spool::Type::device: {
      const auto facts = entry.head<spool::Device>();
      const auto texts = spool::split_texts(entry.tail<spool::Device>(), 2);
      described_devices_[facts.id] = assembly_.device(facts, texts[0], texts[1], run_);
      break;
    }
    case spool::Type::kernel: {
      auto& node = profile_.launches[add_launch(entry.head<spool::Kernel>(), false)].node;
      const std::string_view tail = entry.tail<spool::Kernel>();
      if (tail.size() < sizeof node) break;
      std::memcpy(&node, tail.data(), sizeof node);
      sites_.place_in_graph(/*is_launch=*/true, tail.substr(sizeof node));
      break;
    }
    case spool::Type::counted_launch:
      add_counted_launch(entry.head<spool::CountedLaunch>().kernel,
                         entry.tail<spool::CountedLaunch>());
      break;
    case spool::Type::counter_names:
      counter_tables_[entry.head<spool::CounterNames>().device] =
          profile::append(profile_.counter_tables,
                          {.counters = spool::split_texts(entry.tail<spool::CounterNames>(), 1)});
      break;
    case spool::Type::transfer:
      add_transfer(entry.head<spool::Transfer>());
      sites_.place_in_graph(/*is_launch=*/false, entry.tail<spool::Transfer>());
      break;
    case spool::Type::copy_batch:
      if (profile_.transfers.size() == first_transfer_)
        throw spool::FormatError("a batch has no copy");
      profile_.copy_batches.push_back({static_cast<profile::Id>(profile_.transfers.size() - 1),
                                       entry.head<spool::CopyBatch>().copies});
      break;
    case spool::Type::site:
      sites_.add(entry.head<spool::Site>());
      break;
    case spool::Type::observation:
      sites_.add(entry.head<spool::Observation>());
      break;
    case spool::Type::paging:
      add_paging(entry.head<spool::Paging>());
      break;
    case spool::Type::api_call:
      add_api_call(entry.head<spool::ApiCall>());
      break;
    case spool::Type::placement: {
      profile::Process& process = profile_.processes[process_];
      if (const auto rank = entry.head<spool::Placement>().rank; rank >= 0) process.rank = rank;
      process.run = run_ = assembly_.run_on(std::string(entry.tail<spool::Placement>()));
      break;
    }
    case spool::Type::opencl_device: {
      const auto facts = entry.head<spool::OpenclDevice>();
      const auto texts = spool::split_texts(entry.tail<spool::OpenclDevice>(), 2);
      described_devices_[facts.id] = assembly_.device(facts, texts[0], texts[1], run_);
      break;
    }
    case spool::Type::opencl_command: {
      const auto command = entry.head<spool::OpenclCommand>();
      opencl_commands_[command.device].push_back(command);
      break;
    }
    case spool::Type::range_start:
      start_range(entry.head<spool::RangeStart>());
      break;
    case spool::Type::range_end:
      end_range(entry.head<spool::RangeEnd>());
      break;
    case spool::Type::footprint:
      add_footprint(entry.head<spool::Footprint>());
      break;
    default:  // It skips the records of a later version.
      footprints_.add(entry);
      break;
  }
}

bool ProcessRecords::finish() {
  add_opencl_commands();
  const auto launches = std::span(profile_.launches).subspan(first_launch_);
  const auto transfers = std::span(profile_.transfers).subspan(first_transfer_);
  if (launches.empty() && transfers.empty()) {
    // Such as a data loader, which only marks ranges.
    auto first = first_rows_.begin();
    profile::for_each_table(profile_, [&]<typename Row>(std::vector<Row>& rows) {
      const std::size_t earlier_rows = *first++;
      if (!profile::table_of<Row>.core) rows.resize(earlier_rows);
    });
    profile_.processes.pop_back();
    return false;
  }
  for (auto& launch : launches) launch.device = device(launch.device);
  for (auto& transfer : transfers) {
    transfer.device = device(transfer.device);
    if (transfer.peer_device != profile::no_id) transfer.peer_device = device(transfer.peer_device);
  }
  number_launches();
  sites_.finish(process_,
                [&](std::uint32_t number) -> const std::string& { return name(number).text; });
  footprints_.finish(sites_);
  for (const auto& [id, range] : open_ranges_) profile_.ranges[range].end_ns = latest_ns_;
  return true;
}

ProcessRecords::Name& ProcessRecords::name(std::uint32_t number) {
  if (number >= names_.size()) throw spool::FormatError("a record uses a name that was not given");
  return names_[number];
}

profile::Id ProcessRecords::host_name(std::uint32_t number) {
  Name& entry = name(number);
  if (entry.host_name == profile::no_id) entry.host_name = assembly_.builder.name(entry.text);
  return entry.host_name;
}

profile::Id ProcessRecords::kernel_named(std::uint32_t number) {
  Name& symbol = name(number);
  if (symbol.kernel == profile::no_id) {
    symbol.kernel = assembly_.builder.kernel(support::demangled(symbol.text), symbol.text);
  }
  return symbol.kernel;
}

// CUPTI may deliver a device's description after work that ran on it, or never after a crash.
profile::Id ProcessRecords::device(std::uint32_t number) {
  for (const auto* devices : {&described_devices_, &assembly_.launcher_devices}) {
    if (const auto found = devices->find(number); found != devices->end()) return found->second;
  }
  return described_devices_[number] =
             profile::append(profile_.devices, {.vendor = "nvidia", .ordinal = number});
}

// Its device is the process's own number until finish().
template <typename Record>
profile::Work ProcessRecords::work(const Record& record) {
  latest_ns_ = std::max(latest_ns_, record.end_ns);
  return {record.start_ns, record.end_ns, record.device,     process_,
          record.stream,   record.graph,  record.correlation};
}

profile::Id ProcessRecords::add_launch(const spool::Kernel& kernel, bool replayed) {
  const profile::Id shape =
      assembly_.builder.shape({.grid = {kernel.grid[0], kernel.grid[1], kernel.grid[2]},
                               .block = {kernel.block[0], kernel.block[1], kernel.block[2]},
                               .shared_bytes = kernel.shared_bytes,
                               .registers = kernel.registers,
                               .scratch_bytes = kernel.scratch_bytes});
  return profile::append(profile_.launches,
                         {work(kernel), kernel_named(kernel.name), shape, 0, replayed});
}

void ProcessRecords::add_counted_launch(const spool::Kernel& kernel, std::string_view counts) {
  const profile::Id launch = add_launch(kernel, true);
  const auto found = counter_tables_.find(kernel.device);
  if (found == counter_tables_.end() ||
      counts.size() != profile_.counter_tables[found->second].counters.size() * sizeof(double)) {
    assembly_.builder.lose(
        {"launches-not-counted"_id, "Launches were replayed but gave no counts.", 1});
    return;
  }
  profile::CounterTable& table = profile_.counter_tables[found->second];
  spool::append_numbers(counts, table.values);
  const auto duration = std::ranges::find(table.counters, spool::duration_counter);
  table.duration_ns.push_back(
      duration == table.counters.end()
          ? std::numeric_limits<double>::quiet_NaN()
          : table.at(table.launches.size(),
                     static_cast<std::size_t>(duration - table.counters.begin())));
  table.launches.push_back(launch);
}

// Its launch has no times, since measuring slowed it.
void ProcessRecords::add_footprint(const spool::Footprint& footprint) {
  const auto rank = profile_.processes[process_].rank;
  if (footprint.work != spool::FootprintWork::kernel)
    return footprints_.add(footprint, profile::no_id, rank);
  const profile::Id kernel = kernel_named(footprint.name);
  const profile::Id shape =
      assembly_.builder.shape({.grid = {footprint.grid[0], footprint.grid[1], footprint.grid[2]},
                               .block = footprint.block});
  footprints_.add(footprint, kernel, rank);
  profile_.launches.push_back({{.device = footprint.device, .process = process_}, kernel, shape});
  sites_.place_last(/*is_launch=*/true, footprint.site);
}

void ProcessRecords::add_api_call(const spool::ApiCall& call) {
  profile_.api_calls.push_back(
      {{call.start_ns, call.end_ns, host_name(call.name), process_, call.thread},
       call.correlation});
}

void ProcessRecords::add_transfer(const spool::Transfer& transfer) {
  const bool fill = transfer.movement == spool::Movement::fill;
  const bool to_peer = transfer.movement == spool::Movement::p2p;
  profile_.transfers.push_back({work(transfer),
                                fill ? profile::TransferKind::fill : profile::TransferKind::copy,
                                direction_of(transfer), host_memory_of(transfer),
                                to_peer ? transfer.peer_device : profile::no_id, transfer.bytes});
}

void ProcessRecords::add_paging(const spool::Paging& paging) {
  const bool fault = paging.movement == spool::Movement::unknown;
  const bool to_peer = paging.movement == spool::Movement::p2p;
  profile_.transfers.push_back(
      {work(spool::Transfer{paging.start_ns, paging.end_ns, paging.device, profile::no_stream}),
       fault ? profile::TransferKind::fault : profile::TransferKind::migration,
       direction_of({.movement = paging.movement}), profile::HostMemory::managed,
       to_peer ? paging.peer_device : profile::no_id, paging.bytes});
}

void ProcessRecords::add_opencl_commands() {
  for (auto& [device, commands] : opencl_commands_) {
    move_to_host_clock(commands);
    for (const auto& command : commands) add_opencl_command(command);
  }
}

void ProcessRecords::add_opencl_command(const spool::OpenclCommand& command) {
  const std::uint64_t correlation = command.call.correlation;
  add_api_call(command.call);
  profile_.queue_times.push_back({command.queued_ns, command.submitted_ns, process_, correlation});
  const profile::Work done{
      command.start_ns, command.end_ns, command.device, process_, command.queue, 0, correlation};
  if (command.work == spool::OpenclWork::kernel) {
    profile_.launches.push_back(
        {done, kernel_named(command.kernel_name), assembly_.builder.shape(shape_of(command))});
    return;
  }
  const spool::Transfer transfer{.movement = command.movement, .source = command.host_memory};
  profile_.transfers.push_back({done, kind_of(command), direction_of(transfer),
                                host_memory_of(transfer), profile::no_id, command.bytes});
}

void ProcessRecords::start_range(const spool::RangeStart& start) {
  latest_ns_ = std::max(latest_ns_, start.time_ns);
  open_ranges_[start.id] = profile::append(
      profile_.ranges,
      {{start.time_ns, start.time_ns, host_name(start.name), process_, start.thread}});
}

void ProcessRecords::end_range(const spool::RangeEnd& end) {
  // A forked child can end a range that its parent began.
  if (const auto open = open_ranges_.extract(end.id)) {
    profile::Range& range = profile_.ranges[open.mapped()];
    range.end_ns = std::max(range.start_ns, end.time_ns);
  }
}

// Records arrive as their buffers fill, so a launch's number comes from its start.
void ProcessRecords::number_launches() {
  const auto launches = std::span(profile_.launches).subspan(first_launch_);
  std::vector<std::uint32_t> order(launches.size());
  std::iota(order.begin(), order.end(), 0);
  const auto start_ns = [&](std::uint32_t i) { return launches[i].start_ns; };
  if (!std::ranges::is_sorted(order, {}, start_ns)) std::ranges::stable_sort(order, {}, start_ns);
  for (std::uint32_t position = 0; position < order.size(); ++position) {
    launches[order[position]].dispatch = position;
  }
}

}  // namespace memroof::import::spools
