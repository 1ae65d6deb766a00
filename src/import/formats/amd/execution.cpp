#include "import/formats/amd/execution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "devices/properties.hpp"
#include "import/formats/amd/nested_calls.hpp"
#include "import/timeline/limits.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::import::amd {
namespace {

using timeline::small_count;

profile::Shape shape_of_dispatch(const Dispatch& dispatch, std::string_view arch) {
  profile::Shape shape;
  const auto positive = [](std::int64_t size) { return size > 0; };
  if (std::ranges::all_of(dispatch.workgroup, positive)) {
    const bool has_grid = std::ranges::all_of(dispatch.grid_items, positive);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int64_t items = dispatch.workgroup[axis];
      shape.block[axis] = small_count(items).value_or(0);
      if (has_grid) shape.grid[axis] = (dispatch.grid_items[axis] - 1) / items + 1;
    }
  }
  shape.shared_bytes = small_count(dispatch.lds_bytes);
  shape.scratch_bytes = small_count(dispatch.scratch_bytes);
  shape.registers = small_count(dispatch.vector_registers);
  // From gfx90a on, both kinds of register come out of one file.
  if (shape.registers && arch != "gfx908") {
    *shape.registers += small_count(dispatch.accumulation_registers).value_or(0);
  }
  return shape;
}

std::uint64_t blank_impossible_counts(std::vector<double>& values) {
  std::uint64_t blanked = 0;
  for (double& value : values) {
    if (!std::isnan(value) && !profile::is_possible_count(value)) {
      value = std::numeric_limits<double>::quiet_NaN();
      ++blanked;
    }
  }
  return blanked;
}

Direction direction_of_copy(const Copy& copy) {
  using enum Direction;
  std::string operation = support::lower_case(copy.operation);
  std::erase_if(operation, [](char c) { return c == '_' || c == ' '; });
  const auto says = [&](std::string_view word) { return operation.find(word) != operation.npos; };
  if (says("hosttodevice")) return h2d;
  if (says("devicetohost")) return d2h;
  if (says("hosttohost")) return h2h;
  if (says("devicetodevice")) return copy.source_agent == copy.destination_agent ? d2d : p2p;
  return unknown;
}

}  // namespace

Execution::Execution(std::filesystem::path origin, std::string_view source, Agents agents)
    : origin_(std::move(origin)), agents_(std::move(agents)) {
  builder_.profile.runs.push_back({.source = std::string(source)});
}

profile::Id Execution::process(std::optional<std::int64_t> pid) {
  auto& processes = builder_.profile.processes;
  if (processes.empty()) return profile::append(processes, {.pid = pid});
  if (!processes.front().pid) processes.front().pid = pid;
  if (!pid) return 0;
  const auto known = std::ranges::find(processes, pid, &profile::Process::pid);
  if (known == processes.end()) return profile::append(processes, {.pid = pid});
  return static_cast<profile::Id>(known - processes.begin());
}

profile::Id Execution::device(std::int64_t agent) {
  if (const auto known = devices_.find(agent); known != devices_.end()) return known->second;
  const auto described = agents_.by_number.find(agent);
  profile::Device added = described != agents_.by_number.end()
                              ? described->second
                              : agents_.any.value_or(profile::Device{});
  added.vendor = "amd";
  added.ordinal = agent;
  return devices_[agent] = profile::append(builder_.profile.devices, std::move(added));
}

profile::Id Execution::kernel(std::string_view recorded) {
  if (const auto known = kernels_.find(recorded); known != kernels_.end()) return known->second;
  const profile::Kernel unified = unified_kernel(recorded);
  return kernels_[std::string(recorded)] = builder_.kernel(unified.name, unified.mangled_name);
}

profile::Work Execution::work(const Event& event, std::int64_t agent) {
  profile::Work result{.device = device(agent),
                       .process = process(event.pid),
                       .stream = static_cast<std::uint32_t>(event.stream),
                       .correlation = static_cast<std::uint64_t>(event.correlation)};
  const auto& [start_ns, end_ns, rounded] = event.times;
  if (rounded) {
    ++rounded_times_;
  } else if (start_ns > 0 && end_ns > start_ns && end_ns - start_ns < timeline::year_ns) {
    result.start_ns = start_ns;
    result.end_ns = end_ns;
  } else if (event.times != Times{}) {
    ++impossible_times_;
  }
  return result;
}

profile::Id Execution::add_launch(const Dispatch& dispatch) {
  profile::Profile& all = builder_.profile;
  profile::Launch launch{work(dispatch, dispatch.agent)};
  launch_times_.see(dispatch.times.start_ns, dispatch.times.end_ns);
  launch.kernel = kernel(dispatch.kernel);
  launch.shape = builder_.shape(shape_of_dispatch(dispatch, all.devices[launch.device].arch));
  launch.dispatch = small_count(dispatch.id).value_or(all.launches.size());
  return profile::append(all.launches, launch);
}

void Execution::add_copy(const Copy& copy) {
  using enum Direction;
  const bool fills = copy.operation.starts_with("Fill");
  const Direction direction = fills ? d2d : direction_of_copy(copy);
  std::int64_t agent = direction == h2d ? copy.destination_agent : copy.source_agent;
  if (direction == h2h || direction == unknown) {
    // Either end may be a CPU, which must not become a device of its own.
    if (agents_.by_number.contains(copy.destination_agent)) agent = copy.destination_agent;
    if (!agents_.by_number.contains(agent) && !devices_.empty()) agent = devices_.begin()->first;
  }
  profile::Transfer transfer{work(copy, agent)};
  transfer.kind = fills ? profile::TransferKind::fill : profile::TransferKind::copy;
  transfer.direction = direction;
  copy_times_.see(copy.times.start_ns, copy.times.end_ns);
  if (direction == d2d || direction == p2p) transfer.host_memory = profile::HostMemory::none;
  if (direction == p2p) transfer.peer_device = device(copy.destination_agent);
  if (copy.bytes && *copy.bytes >= 0) transfer.bytes = *copy.bytes;
  builder_.profile.transfers.push_back(transfer);
}

std::optional<profile::HostSpan> Execution::host_span(std::string_view name, const Event& event) {
  const auto& [start_ns, end_ns, rounded] = event.times;
  call_times_.see(start_ns, end_ns);
  if (rounded) {
    lose({"calls-untimed"_id,
          "API calls or ranges were left out, as a spreadsheet has rounded their timestamps.", 1});
    return std::nullopt;
  }
  if (start_ns <= 0 || end_ns < start_ns) {
    lose(timeline::untimed_call());
    return std::nullopt;
  }
  return profile::HostSpan{start_ns, end_ns, builder_.name(name), process(event.pid),
                           static_cast<std::uint32_t>(event.thread)};
}

void Execution::add_call(std::string_view function, const Event& event) {
  if (const auto span = host_span(function, event)) {
    builder_.profile.api_calls.push_back({*span, static_cast<std::uint64_t>(event.correlation)});
  }
}

void Execution::add_host_event(std::string_view domain, std::string_view name, const Event& event) {
  if (!support::lower_case(domain).starts_with("marker")) {
    add_call(name, event);
    return;
  }
  // Calls such as roctxProfilerPause have no message, and a mark has no length.
  if (name.starts_with("roctx")) return;
  const auto span = host_span(name, event);
  if (span && span->end_ns > span->start_ns) builder_.profile.ranges.push_back({*span});
}

void Execution::add_counters(profile::CounterTable table, std::size_t channels) {
  profile::Profile& all = builder_.profile;
  if (table.launches.empty()) return;
  for (const profile::Id id : table.launches) {
    const profile::Launch& launch = all.launches[id];
    table.duration_ns.push_back(launch.timed() ? static_cast<double>(launch.duration_ns())
                                               : std::numeric_limits<double>::quiet_NaN());
  }
  if (const std::uint64_t blanked = blank_impossible_counts(table.values); blanked > 0) {
    lose({"counters-impossible"_id,
          "Counter values that are negative or do not fit 64 bits were left out.", blanked});
  }
  if (channels > 0) {
    for (profile::Device& counted : all.devices) {
      counted.properties[devices::property::counted_l2_channels] = static_cast<double>(channels);
    }
  }
  all.counter_tables.push_back(std::move(table));
  run().has_timeline = false;  // kernels run one at a time while counters are read
}

void Execution::note_unusable_times() {
  const std::string file = origin_.filename().string();
  if (rounded_times_ > 0) {
    note({"timestamps-rounded"_id,
          fmt::format("{} has timestamps rounded to a few digits, such as 8.1097E+14, which is "
                      "what a spreadsheet saves. {} of its durations, and every rate from them, "
                      "are unknown. Use the profiler's original file, or record again.",
                      file, support::format_count(rounded_times_))});
  }
  for (const auto& rounded : {launch_times_.note("the launches in " + file),
                              copy_times_.note("the copies that go with " + file),
                              call_times_.note("the API calls that go with " + file)}) {
    if (rounded) note(*rounded);
  }
  if (impossible_times_ > 0) {
    note({"timestamps-impossible"_id,
          fmt::format("In {}, {} launches or copies have a missing or impossible timestamp. "
                      "Their durations are unknown.",
                      file, support::format_count(impossible_times_))});
  }
}

Part Execution::finish() {
  note_unusable_times();
  fold_hsa_calls(builder_.profile);
  for (profile::Process& each : builder_.profile.processes) each.command = run().command;
  return {origin_, builder_.finish()};
}

}  // namespace memroof::import::amd
