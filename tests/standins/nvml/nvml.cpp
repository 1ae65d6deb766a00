// NVML for H200s under a steady load. It is set up through the environment:
//   STANDIN_GPUS        how many GPUs there are (1)
//   STANDIN_GPM         0 for GPUs without GPM
//   STANDIN_GPM_STATUS  the status that GPM's metrics have after the first two readings
//   STANDIN_MEMORY_MHZ  the memory's present clock (3201, its top)
//   STANDIN_PID         a process with three times the memory activity of the only other one
//   STANDIN_MPS_PID     a client of MPS, which holds 2 GB

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <span>

#include "monitor/nvml/api.hpp"

namespace memroof::monitor::nvml {
namespace {

unsigned setting(const char* variable, unsigned otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : static_cast<unsigned>(std::strtoul(text, nullptr, 10));
}

template <typename Value>
int give(Value* place, Value value) {
  *place = value;
  return success;
}

std::array<char, 256> handles;
constexpr unsigned pid_in_another_namespace = 99'999'999;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names
extern "C" {

int nvmlInit_v2() { return success; }
int nvmlDeviceGetCount_v2(unsigned* count) { return give(count, setting("STANDIN_GPUS", 1)); }
int nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  return give<Device>(device, &handles.at(index));
}
int nvmlDeviceGetHandleByUUID(const char*, Device* device) {
  return give<Device>(device, &handles);
}
int nvmlDeviceGetName(Device, char* name, unsigned size) {
  std::snprintf(name, size, "NVIDIA H200");
  return success;
}
int nvmlDeviceGetUUID(Device device, char* uuid, unsigned size) {
  const auto number = static_cast<unsigned>(static_cast<char*>(device) - handles.data() + 1);
  std::snprintf(uuid, size, "GPU-%02x000000-0000-0000-0000-000000000000", number);
  return success;
}
int nvmlDeviceGetMemoryBusWidth(Device, unsigned* bits) { return give(bits, 6016U); }
int nvmlDeviceGetMaxClockInfo(Device, int, unsigned* mhz) { return give(mhz, 3201U); }
int nvmlDeviceGetClockInfo(Device, int, unsigned* mhz) {
  return give(mhz, setting("STANDIN_MEMORY_MHZ", 3201));
}
int nvmlDeviceGetMaxPcieLinkGeneration(Device, unsigned* number) { return give(number, 5U); }
int nvmlDeviceGetMaxPcieLinkWidth(Device, unsigned* lanes) { return give(lanes, 16U); }
int nvmlDeviceGetPcieThroughput(Device, int counter, unsigned* kib_per_s) {
  return give(kib_per_s, counter == pcie_received ? 2'000'000U : 500'000U);
}

int nvmlGpmQueryDeviceSupport(Device, GpmSupport* support) {
  return give(&support->supported, setting("STANDIN_GPM", 1));
}
int nvmlGpmSampleAlloc(GpmSample* sample) { return give<GpmSample>(sample, new std::int64_t(0)); }
int nvmlGpmSampleFree(GpmSample sample) {
  delete static_cast<std::int64_t*>(sample);
  return success;
}
int nvmlGpmSampleGet(Device, GpmSample sample) {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return give<std::int64_t>(static_cast<std::int64_t*>(sample),
                            now / std::chrono::milliseconds(100));
}
int nvmlGpmMetricsGet(GpmMetricsGet* request) {
  const std::map<unsigned, double> values{
      {gpm_dram_pct, 66}, {gpm_pcie_received_mib_per_s, 40'000}, {gpm_pcie_sent_mib_per_s, 1000}};
  // The real driver gives NaN for two samples from the same 100 ms.
  const bool renewed =
      *static_cast<std::int64_t*>(request->later) > *static_cast<std::int64_t*>(request->earlier);
  static thread_local int readings = 0;
  const bool failing = renewed && ++readings > 2;
  for (GpmMetric& metric : std::span(request->metrics).first(request->count)) {
    metric.status = failing ? static_cast<int>(setting("STANDIN_GPM_STATUS", success)) : success;
    metric.value = metric.status == success ? values.at(metric.id) : 0;
    if (!renewed) metric.value = NAN;
  }
  return success;
}

int nvmlDeviceGetComputeRunningProcesses_v3(Device, unsigned* count, ProcessInfo* processes) {
  processes[0] = {pid_in_another_namespace, value_not_available};
  processes[1] = {setting("STANDIN_PID", 1), 5'000'000'000};
  return give(count, 2U);
}
int nvmlDeviceGetMPSComputeRunningProcesses_v3(Device, unsigned* count, ProcessInfo* processes) {
  processes[0] = {setting("STANDIN_MPS_PID", 0), 2'000'000'000};
  return give(count, processes[0].pid == 0 ? 0U : 1U);
}
int nvmlDeviceGetProcessUtilization(Device, ProcessUtilizationSample* samples, unsigned* count,
                                    std::uint64_t) {
  const bool other_works = setting("STANDIN_OTHER_WORKS", 0) != 0;
  samples[0] = {.pid = pid_in_another_namespace,
                .sm_pct = other_works ? 50U : 0U,
                .memory_pct = other_works ? 21U : 0U};
  samples[1] = {.pid = setting("STANDIN_PID", 1), .sm_pct = 50, .memory_pct = 63};
  return give(count, 2U);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace memroof::monitor::nvml
