#include "import/formats/ncu/launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"
#include "support/text.hpp"

namespace memroof::import::ncu {
namespace {

struct Attribute {
  const char* metric;
  const char* property;
  double factor;
};

// Where two give one property, the first that is there counts.
constexpr auto device_attributes = std::to_array<Attribute>({
    {"device__attribute_multiprocessor_count", devices::property::compute_units, 1},
    {"launch__sm_count", devices::property::compute_units, 1},
    {"device__attribute_clock_rate", devices::property::clock_hz, 1e3},
    {"device__attribute_memory_clock_rate", devices::property::memory_clock_hz, 1e3},
    {"device__attribute_global_memory_bus_width", devices::property::memory_bus_bits, 1},
    {"device__attribute_fb_bus_width", devices::property::memory_bus_bits, 1},
    {"device__attribute_total_memory", devices::property::memory_bytes, 1},
    {"device__attribute_l2_cache_size", devices::property::l2_bytes, 1},
    {"device__attribute_l2s_count", devices::property::l2_channels, 1},
    {"device__attribute_warp_size", devices::property::wave_size, 1},
    {"device__attribute_max_warps_per_multiprocessor", devices::property::waves_per_unit, 1},
    {"device__attribute_gpu_pci_ext_device_id", devices::property::chip_id, 1},
});

// "sm_90" of "9.0", and of the "9" or "9,0" that a spreadsheet makes of it.
std::string arch_of(std::string_view capability) {
  const auto number = text::parse_number_with_either_mark(capability);
  return number ? fmt::format("sm_{:.0f}", *number * 10) : "";
}

std::optional<std::uint32_t> as_count(double value) {
  if (value >= 0 && value <= UINT32_MAX) return static_cast<std::uint32_t>(std::llround(value));
  return std::nullopt;
}

}  // namespace

Launches::Launches(text::Table& table)
    : table_(&table),
      id_(table.column("ID")),
      pid_(table.column("Process ID")),
      kernel_(table.column("Kernel Name")),
      command_(table.find("Process Name")),
      stream_(table.find("Stream")),
      block_(table.find("Block Size")),
      grid_(table.find("Grid Size")),
      device_(table.find_any({"Device", "Device Id"})),
      capability_(table.find("CC")) {
  builder_.profile.runs.push_back({.source = "ncu", .has_timeline = false});
}

profile::Id Launches::of_row() {
  text::note_if_unterminated(*table_, builder_.profile);
  const std::int64_t id = table_->required_integer(id_);
  const auto pid = table_->integer(pid_);
  const auto symbol = table_->text(kernel_);
  const profile::Id kernel = kernel_of_symbol(builder_, symbol);
  const auto [place, is_new] = launches_.try_emplace({id, pid});
  if (is_new) {
    place->second = add_launch(id, pid);
    builder_.profile.launches.back().kernel = kernel;
  } else if (builder_.profile.launches[place->second].kernel != kernel) {
    table_->fail(
        fmt::format("launch {} has another kernel name than in its earlier rows. If outputs "
                    "were pasted together, keep the header of each.",
                    id));
  }
  return place->second;
}

profile::Id Launches::add_launch(std::int64_t id, std::optional<std::int64_t> pid) {
  profile::Launch launch;
  launch.device = device_of_row();
  launch.process = process_of_row(pid);
  launch.stream = static_cast<std::uint32_t>(table_->integer(stream_).value_or(0));
  launch.dispatch = static_cast<std::uint32_t>(id);
  auto& shape = shapes_.emplace_back(profile::Shape{.grid = sizes_in(grid_)});
  std::ranges::copy(sizes_in(block_), shape.block.begin());
  return profile::append(builder_.profile.launches, launch);
}

profile::Id Launches::device_of_row() {
  const auto label = table_->text(device_);
  if (const auto known = devices_.find(label); known != devices_.end()) return known->second;
  const auto ordinal = text::parse_integer(label);
  const profile::Device device{.vendor = "nvidia",
                               .name = std::string(ordinal ? "" : label),
                               .arch = arch_of(table_->text(capability_)),
                               .ordinal = ordinal.value_or(std::ssize(devices_))};
  return devices_[std::string(label)] = profile::append(builder_.profile.devices, device);
}

profile::Id Launches::process_of_row(std::optional<std::int64_t> pid) {
  const auto [place, is_new] = processes_.try_emplace(pid);
  if (is_new) {
    const std::string command(table_->text(command_));
    place->second = profile::append(builder_.profile.processes, {.pid = pid, .command = command});
    if (place->second == 0) builder_.profile.runs.front().command = command;
  }
  return place->second;
}

// "(256, 1, 1)"
std::array<std::uint64_t, 3> Launches::sizes_in(Optional column) {
  const auto field = table_->text(column);
  if (!field.starts_with('(') || !field.ends_with(')')) return {};
  const auto parts = support::split(field.substr(1, field.size() - 2), ',');
  std::array<std::uint64_t, 3> sizes{};
  for (std::size_t axis = 0; axis < sizes.size() && parts.size() == sizes.size(); ++axis) {
    sizes[axis] = std::max<std::int64_t>(text::parse_integer(parts[axis]).value_or(0), 0);
  }
  return sizes;
}

void Launches::name_device(profile::Id launch, std::string_view name) {
  builder_.profile.devices[builder_.profile.launches[launch].device].name = name;
}

void Launches::complete_shape(profile::Id launch) {
  auto& shape = shapes_[launch];
  const auto value = [&](std::string_view metric) { return counters.value(launch, metric); };
  // Before 2022 there were no columns for these, only their products among the metrics.
  const auto blocks = as_count(value("launch__grid_size"));
  if (shape.grid[0] == 0 && blocks > 0U) shape.grid = {*blocks, 1, 1};
  const auto threads = as_count(value("launch__block_size"));
  if (shape.block[0] == 0 && threads > 0U) shape.block = {*threads, 1, 1};
  shape.registers = as_count(value("launch__registers_per_thread"));
  shape.shared_bytes = as_count(value("launch__shared_mem_per_block_static") +
                                value("launch__shared_mem_per_block_dynamic"));
  builder_.profile.launches[launch].shape = builder_.shape(shape);
}

void Launches::describe_device(profile::Id launch) {
  auto& device = builder_.profile.devices[builder_.profile.launches[launch].device];
  for (const auto& [metric, property, factor] : device_attributes) {
    if (const double value = counters.value(launch, metric); value > 0) {
      device.properties.try_emplace(property, value * factor);
    }
  }
  const double capability =
      counters.value(launch, "device__attribute_compute_capability_major") * 10 +
      counters.value(launch, "device__attribute_compute_capability_minor");
  if (capability > 0) device.arch = fmt::format("sm_{:.0f}", capability);
}

// NaN if the metrics do not give it.
double Launches::duration_ns(profile::Id launch) const {
  const auto value = [&](std::string_view metric) { return counters.value(launch, metric); };
  const auto is_plausible = [](double time_ns) { return time_ns > 0 && time_ns < 1e15; };
  for (const auto* metric :
       {"gpu__time_duration.sum", "gpu__time_duration.avg", "gpu__time_duration.max"}) {
    if (is_plausible(value(metric))) return value(metric);
  }
  for (const auto* unit : {"sm", "smsp", "gpc", "sys", "lts", "dram"}) {
    for (const auto* rollup : {"avg", "max"}) {
      const double time_ns = 1e9 * value(fmt::format("{}__cycles_elapsed.{}", unit, rollup)) /
                             value(fmt::format("{}__cycles_elapsed.avg.per_second", unit));
      if (is_plausible(time_ns)) return time_ns;
    }
  }
  return NAN;
}

profile::Profile Launches::finish() {
  auto& profile = builder_.profile;
  std::int64_t clock_ns = 0;  // only durations are known, so the launches are laid end to end
  for (profile::Id id = 0; id < profile.launches.size(); ++id) {
    complete_shape(id);
    describe_device(id);
    const double time_ns = duration_ns(id);
    counters.set_duration(id, time_ns);
    if (std::isnan(time_ns) || clock_ns > INT64_MAX / 2) continue;
    profile.launches[id].start_ns = clock_ns;
    profile.launches[id].end_ns = clock_ns += std::llround(time_ns);
  }
  const auto is_a_counter = [](std::string_view name) {
    return !name.starts_with("device__attribute_");
  };
  if (auto table = counters.table(is_a_counter); !table.counters.empty()) {
    profile.counter_tables.push_back(std::move(table));
  }
  return builder_.finish();
}

}  // namespace memroof::import::ncu
