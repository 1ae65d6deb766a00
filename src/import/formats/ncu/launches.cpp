#include "import/formats/ncu/launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "devices/properties.hpp"
#include "import/builder_helpers.hpp"
#include "import/text/numbers.hpp"
#include "support/text.hpp"

namespace memroof::import::ncu {
namespace {

struct Attribute {
  std::string_view metric;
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

Sizes sizes_in(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  const auto parts = support::split(text, ',');
  Sizes sizes{};
  for (std::size_t axis = 0; axis < sizes.size() && parts.size() == sizes.size(); ++axis) {
    sizes[axis] = std::max<std::int64_t>(text::parse_integer(parts[axis]).value_or(0), 0);
  }
  return sizes;
}

Launches::Launches(std::filesystem::path file) : file_(std::move(file)) {
  builder_.profile.runs.push_back({.source = "ncu", .has_timeline = false});
}

profile::Id Launches::add(const Heading& heading) {
  constexpr std::int64_t most_invocations = 200'000;
  profile::Launch launch;
  launch.kernel = heading.mangled_name.empty() || heading.mangled_name == heading.kernel
                      ? kernel_of_symbol(builder_, heading.kernel)
                      : builder_.kernel(heading.kernel, heading.mangled_name);
  launch.device = device_of(heading);
  launch.process = process_of(heading);
  launch.stream = static_cast<std::uint32_t>(heading.stream);
  launch.dispatch = static_cast<std::uint32_t>(heading.id);
  auto& shape = shapes_.emplace_back(profile::Shape{.grid = heading.grid});
  std::ranges::copy(heading.block, shape.block.begin());
  const profile::Id id = profile::append(builder_.profile.launches, launch);
  if (!heading.invocations) return id;
  if (*heading.invocations < 1 || *heading.invocations > most_invocations - all_invocations_) {
    throw support::UserError(
        file_,
        "a summary must count from 1 to the limit of 200,000 invocations. Profile fewer launches.");
  }
  all_invocations_ += invocations_[id] = *heading.invocations;
  return id;
}

profile::Id Launches::device_of(const Heading& heading) {
  const auto label = heading.device;
  if (const auto known = devices_.find(label); known != devices_.end()) return known->second;
  const auto ordinal = text::parse_integer(label);
  const profile::Device device{.vendor = "nvidia",
                               .name = std::string(ordinal ? "" : label),
                               .arch = arch_of(heading.capability),
                               .ordinal = ordinal.value_or(std::ssize(devices_))};
  return devices_[std::string(label)] = profile::append(builder_.profile.devices, device);
}

profile::Id Launches::process_of(const Heading& heading) {
  const auto [place, is_new] = processes_.try_emplace(heading.pid);
  if (is_new) {
    const std::string command(heading.command);
    place->second =
        profile::append(builder_.profile.processes, {.pid = heading.pid, .command = command});
    if (place->second == 0) builder_.profile.runs.front().command = command;
  }
  return place->second;
}

bool Launches::needs(std::string_view metric) {
  constexpr std::array beginnings{"launch__grid_size",
                                  "launch__block_size",
                                  "launch__registers_per_thread",
                                  "launch__shared_mem_per_block_",
                                  "device__attribute_compute_capability_",
                                  "gpu__time_duration."};
  return std::ranges::any_of(beginnings,
                             [&](const char* start) { return metric.starts_with(start); }) ||
         std::ranges::count(device_attributes, metric, &Attribute::metric) > 0 ||
         metric.ends_with("__cycles_elapsed.avg") || metric.ends_with("__cycles_elapsed.max") ||
         metric.ends_with("__cycles_elapsed.avg.per_second");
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

void Launches::repeat_summarised() {
  if (invocations_.empty()) return;
  auto& launches = builder_.profile.launches;
  for (const auto& [id, count] : invocations_) {
    for (std::int64_t copy = 1; copy < count; ++copy) {
      profile::Launch launch = launches[id];
      launch.dispatch = static_cast<std::uint32_t>(launches.size());
      counters.copy_row(id, profile::append(launches, launch));
      shapes_.push_back(shapes_[id]);
    }
  }
  builder_.profile.notes.push_back({"summary-only"_id,
                                    "A summary gives each kernel's means, so every launch is taken "
                                    "as its mean, and their order is unknown.",
                                    false});
}

profile::Profile Launches::finish() {
  repeat_summarised();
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
