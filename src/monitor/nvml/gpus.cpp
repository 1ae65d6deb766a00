#include "monitor/nvml/gpus.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "devices/hardware.hpp"
#include "devices/memory_name.hpp"
#include "devices/properties.hpp"
#include "monitor/nvml/api.hpp"
#include "monitor/processes.hpp"

namespace memroof::monitor::nvml {
namespace {

std::string text_of(Function<Device, char*, unsigned> function, Device device) {
  std::array<char, 128> text{};
  call(function, device, text.data(), static_cast<unsigned>(text.size() - 1));
  return text.data();
}

// From a function that asks for a larger list until it fits. Empty if it fails.
template <typename Entry, typename Fill>
std::vector<Entry> list_of(Fill fill) {
  constexpr unsigned most_entries = 1 << 16;
  for (unsigned room = 128; room <= most_entries; room *= 8) {
    std::vector<Entry> entries(room);
    unsigned count = room;
    const int status = fill(entries.data(), &count);
    if (status == insufficient_size) continue;
    entries.resize(status == success ? std::min(count, room) : 0);
    return entries;
  }
  return {};
}

std::vector<Process> processes_on(Device device, std::chrono::system_clock::time_point since) {
  std::map<std::int64_t, ProcessUse> uses;
  bool has_mps_clients = false;  // whose work shows as their server's
  // Under MPS the first list has the server, and the last its clients.
  for (const auto function : {get_compute_processes, get_graphics_processes, get_mps_processes}) {
    const auto running = [&](ProcessInfo* entries, unsigned* count) {
      return status_of(function, device, count, entries);
    };
    for (const ProcessInfo& process : list_of<ProcessInfo>(running)) {
      ProcessUse& use = uses[process.pid];
      has_mps_clients |= function.name == get_mps_processes.name;
      if (process.memory_bytes == value_not_available) continue;
      use.memory_bytes = static_cast<double>(process.memory_bytes);
    }
  }
  const auto since_us = static_cast<std::uint64_t>(
      std::chrono::duration_cast<std::chrono::microseconds>(since.time_since_epoch()).count());
  const auto recent = [&](ProcessUtilizationSample* entries, unsigned* count) {
    return status_of(get_process_utilization, device, entries, count, since_us);
  };
  for (const auto& sample : list_of<ProcessUtilizationSample>(recent)) {
    if (sample.pid != 0) uses[sample.pid].activity += sample.sm_pct + sample.memory_pct;
  }
  // Where none shows any activity, the driver may not give it.
  const auto is_active = [](const auto& entry) { return entry.second.activity > 0; };
  if (!has_mps_clients && std::ranges::any_of(uses, is_active)) {
    for (auto& [pid, use] : uses) use.idle = use.activity == 0;
  }
  return describe_processes(uses);
}

ProcessMeter process_meter(Device device) {
  using Clock = std::chrono::system_clock;
  return [device, read_at = Clock::now()]() mutable {
    // The driver may look at the processes only once a second.
    const auto now = Clock::now();
    return processes_on(device,
                        std::min(std::exchange(read_at, now), now - std::chrono::seconds(1)));
  };
}

Traffic pcie_snapshot(Device device) {
  const auto received_kib = number(get_pcie_throughput, device, pcie_received);
  const auto sent_kib = number(get_pcie_throughput, device, pcie_sent);
  if (!received_kib || !sent_kib) return {.pcie_unknown = "NVML does not count it on this GPU"};
  return {.pcie = PcieTraffic{*received_kib * 1024, *sent_kib * 1024}};
}

// Before protocol overhead, as in the datasheets.
std::optional<double> pcie_peak_bytes_per_s(Device device) {
  constexpr std::array lane_bytes_per_s{0.25e9, 0.5e9, 1e9, 2e9, 4e9, 8e9};
  const auto generation = static_cast<std::size_t>(number(get_pcie_generation, device).value_or(0));
  const double lanes = number(get_pcie_width, device).value_or(0);
  if (generation == 0 || generation > lane_bytes_per_s.size() || lanes == 0) return std::nullopt;
  return lane_bytes_per_s[generation - 1] * lanes;
}

Gpu describe_gpu(Device device) {
  Gpu gpu{.name = text_of(get_name, device),
          .id = text_of(get_uuid, device),
          .pcie_peak_bytes_per_s = pcie_peak_bytes_per_s(device)};
  devices::Reported reported{.vendor = "nvidia", .name = gpu.name};
  const auto bus_bits = number(get_bus_width, device);
  const auto clock_mhz = number(get_max_clock, device, memory_clock);
  if (bus_bits > 0 && clock_mhz > 0) {
    reported.properties = {{devices::property::memory_bus_bits, *bus_bits},
                           {devices::property::memory_clock_hz, *clock_mhz * 1e6}};
  }
  if (const auto peak = devices::resolve(reported).hbm_peak) gpu.hbm_peak_bytes_per_s = peak->value;
  gpu.memory = devices::memory_of_board(gpu.name);
  return gpu;
}

// A GPU that is lost or forbidden keeps its place, so that the others keep their numbers.
Probe probe_of(unsigned index) {
  try {
    Device device = nullptr;
    call(get_by_index, index, &device);
    return {describe_gpu(device), [device] { return pcie_snapshot(device); },
            process_meter(device)};
  } catch (const Unavailable& failure) {
    const Traffic unknown{.memory_unknown = failure.what(), .pcie_unknown = failure.what()};
    return {{.name = "NVIDIA GPU"},
            [unknown] { return Traffic(unknown); },
            [] { return std::vector<Process>(); }};
  }
}

}  // namespace

std::vector<Probe> find_gpus() {
  unsigned count = 0;
  call(get_count, &count);
  if (count == 0) throw Unavailable("NVIDIA's driver shows no GPU");
  std::vector<Probe> probes;
  probes.reserve(count);
  for (unsigned index = 0; index < count; ++index) probes.push_back(probe_of(index));
  return probes;
}

}  // namespace memroof::monitor::nvml
