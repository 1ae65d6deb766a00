#pragma once

// The part of NVML's stable C interface that we use. It is declared here because some CUDA installs
// lack nvml.h; the library comes with the driver, and is loaded on first use.

#include <array>
#include <cstdint>
#include <optional>

#include "support/shared_library.hpp"

namespace memroof::monitor::nvml {

using Device = void*;     // nvmlDevice_t
using GpmSample = void*;  // nvmlGpmSample_t

// nvmlReturn_t
inline constexpr int success = 0;
inline constexpr int insufficient_size = 7;

inline constexpr int sm_clock = 1;  // nvmlClockType_t
inline constexpr int memory_clock = 2;
inline constexpr int pcie_sent = 0;  // nvmlPcieUtilCounter_t
inline constexpr int pcie_received = 1;
inline constexpr std::uint64_t value_not_available = ~std::uint64_t{0};

// nvmlGpmMetricId_t
inline constexpr unsigned gpm_dram_pct = 10;
inline constexpr unsigned gpm_pcie_sent_mib_per_s = 20;
inline constexpr unsigned gpm_pcie_received_mib_per_s = 21;

struct GpmSupport {
  unsigned version = 1;
  unsigned supported = 0;
};

struct GpmMetric {
  unsigned id = 0;
  int status = success;
  double value = 0;
  std::array<const char*, 3> texts{};
};

struct GpmMetricsGet {
  unsigned version = 1;
  unsigned count = 0;
  GpmSample earlier = nullptr;
  GpmSample later = nullptr;
  std::array<GpmMetric, 512> metrics{};  // NVML's own array grows with its releases: 333 in 13.x
};

struct ProcessInfo {
  unsigned pid = 0;
  std::uint64_t memory_bytes = 0;
  unsigned gpu_instance = 0;
  unsigned compute_instance = 0;
};

struct ProcessUtilizationSample {
  unsigned pid = 0;
  std::uint64_t time_us = 0;
  unsigned sm_pct = 0;
  unsigned memory_pct = 0;  // the GPU's time with memory in use, shared out by turns on the GPU
  unsigned encoder_pct = 0;
  unsigned decoder_pct = 0;
};

template <typename... Parameters>
using Function = support::LibraryFunction<int(Parameters...)>;
inline constexpr Function<Device, unsigned*, ProcessInfo*> get_compute_processes{
    "nvmlDeviceGetComputeRunningProcesses_v3"};
inline constexpr Function<Device, unsigned*, ProcessInfo*> get_graphics_processes{
    "nvmlDeviceGetGraphicsRunningProcesses_v3"};
inline constexpr Function<Device, unsigned*, ProcessInfo*> get_mps_processes{
    "nvmlDeviceGetMPSComputeRunningProcesses_v3"};
inline constexpr Function<Device, ProcessUtilizationSample*, unsigned*, unsigned long long>
    get_process_utilization{"nvmlDeviceGetProcessUtilization"};
inline constexpr Function<unsigned*> get_count{"nvmlDeviceGetCount_v2"};
inline constexpr Function<unsigned, Device*> get_by_index{"nvmlDeviceGetHandleByIndex_v2"};
inline constexpr Function<const char*, Device*> get_by_uuid{"nvmlDeviceGetHandleByUUID"};
inline constexpr Function<const char*, Device*> get_by_pci_address{
    "nvmlDeviceGetHandleByPciBusId_v2"};
inline constexpr Function<Device, char*, unsigned> get_name{"nvmlDeviceGetName"};
inline constexpr Function<Device, char*, unsigned> get_uuid{"nvmlDeviceGetUUID"};
inline constexpr Function<Device, int, unsigned*> get_pcie_throughput{
    "nvmlDeviceGetPcieThroughput"};
inline constexpr Function<Device, unsigned*> get_pcie_generation{
    "nvmlDeviceGetMaxPcieLinkGeneration"};
inline constexpr Function<Device, unsigned*> get_pcie_width{"nvmlDeviceGetMaxPcieLinkWidth"};
inline constexpr Function<Device, unsigned*> get_bus_width{"nvmlDeviceGetMemoryBusWidth"};
inline constexpr Function<Device, int, unsigned*> get_clock{"nvmlDeviceGetClockInfo"};
inline constexpr Function<Device, int, unsigned*> get_max_clock{"nvmlDeviceGetMaxClockInfo"};
inline constexpr Function<Device, GpmSupport*> gpm_query_support{"nvmlGpmQueryDeviceSupport"};
inline constexpr Function<GpmSample*> gpm_allocate{"nvmlGpmSampleAlloc"};
inline constexpr Function<GpmSample> gpm_free{"nvmlGpmSampleFree"};
inline constexpr Function<Device, GpmSample> gpm_sample{"nvmlGpmSampleGet"};
inline constexpr Function<GpmMetricsGet*> gpm_metrics{"nvmlGpmMetricsGet"};

// Throws Unavailable if NVML cannot be loaded or started.
void* started_library();

// Throws Unavailable, with NVML's words for the status, unless it is `success`.
void check(int status, const char* what);

template <typename Signature, typename... Arguments>
int status_of(support::LibraryFunction<Signature> wanted, Arguments... arguments) {
  constexpr int function_not_found = 13;
  auto* function = wanted.in(started_library());
  return function == nullptr ? function_not_found : function(arguments...);
}

void call(auto function, auto... arguments) {
  check(status_of(function, arguments...), function.name);
}

// From a function whose last argument takes an unsigned number.
std::optional<double> number(auto function, auto... arguments) {
  unsigned value = 0;
  if (status_of(function, arguments..., &value) != success) return std::nullopt;
  return value;
}

}  // namespace memroof::monitor::nvml
