#include "guest/cuda/managed_memory.hpp"

#include <array>
#include <atomic>
#include <sstream>

#include "cupti/api.hpp"
#include "guest/cuda/activity.hpp"
#include "guest/cuda/driver_call.hpp"

namespace memroof::guest {
namespace {

std::atomic<bool> traces_paging = false;
std::atomic<bool> stop_is_due = false;

// The host's own page faults are left out: there is a record for each, and the migrations that they
// cause show anyway.
CUptiResult enable_paging_records() {
  if (traces_paging) return CUPTI_SUCCESS;
  const auto counter = [](CUpti_ActivityUnifiedMemoryCounterKind kind) {
    return CUpti_ActivityUnifiedMemoryCounterConfig{
        .scope = CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_SCOPE_PROCESS_ALL_DEVICES,
        .kind = kind,
        .enable = 1};
  };
  std::array counters{counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD),
                      counter(CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT)};
  CUptiResult result = MEMROOF_CUPTI_FUNCTION(cuptiActivityConfigureUnifiedMemoryCounter)(
      counters.data(), counters.size());
  if (result != CUPTI_SUCCESS) return result;
  result = MEMROOF_CUPTI_FUNCTION(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
  traces_paging = result == CUPTI_SUCCESS;
  return result;
}

// We are called from inside cuInit, and CUPTI takes this only after it. A second call of cuInit
// returns when the first has.
void enable_after_init() {
  start_thread("memroof-paging", [] {
    shielded([](Session& session) {
      if (!MEMROOF_DRIVER(cuInit, 0U)) return;
      session.between_writes([] {
        if (is_tracing()) enable_paging_records();
      });
    });
  });
}

// A context in which the program has managed memory, or null. The driver's own pools are mapped
// from the same device, and so is memory that has been freed.
CUcontext context_with_managed_memory(Session& session) {
  constexpr std::uint64_t alignment_bytes = 256;
  std::istringstream mappings(session.read_file("/proc/self/maps"));
  for (std::string line; std::getline(mappings, line);) {
    if (line.find("nvidia-uvm") == line.npos) continue;
    const CUdeviceptr end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
    for (CUdeviceptr address = std::stoull(line, nullptr, 16); address < end;
         address += alignment_bytes) {
      unsigned is_managed = 0;
      CUcontext context = nullptr;
      std::array attributes{CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_CONTEXT};
      std::array<void*, 2> values{&is_managed, static_cast<void*>(&context)};
      if (!MEMROOF_DRIVER(cuPointerGetAttributes, 2U, attributes.data(), values.data(), address))
        break;
      if (is_managed != 0 && context != nullptr) return context;
    }
  }
  return nullptr;
}

// CUPTI gives no record of paging until it has seen managed memory allocated, which the program may
// have done before CUPTI came. Ours is never touched, nor freed, which would wait for the GPU.
void show_cupti_managed_memory(Session& session) {
  auto* const context = context_with_managed_memory(session);
  if (context == nullptr || !MEMROOF_DRIVER(cuCtxPushCurrent_v2, context)) return;
  // In any other mode, an allocation spoils a graph that the program is capturing.
  auto mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  MEMROOF_DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
  CUdeviceptr unused = 0;
  MEMROOF_DRIVER(cuMemAllocManaged, &unused, std::size_t{2} << 20, CU_MEM_ATTACH_GLOBAL);
  MEMROOF_DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
  MEMROOF_DRIVER(cuCtxPopCurrent_v2, nullptr);
}

}  // namespace

void trace_managed_memory(Session& session, bool attaches) {
  const CUptiResult result = enable_paging_records();
  if (result == CUPTI_SUCCESS && attaches) show_cupti_managed_memory(session);
  if (result == CUPTI_ERROR_NOT_READY) enable_after_init();
}

void stop_tracing_managed_memory() {
  if (!traces_paging.exchange(false)) return;
  MEMROOF_CUPTI_FUNCTION(cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER);
}

void note_unwanted_paging() {
  if (!traces_paging || stop_is_due.exchange(true)) return;
  start_thread("memroof-paging", [] {
    shielded([](Session& session) {
      session.between_writes([&] {
        if (!is_tracing() && !session.has_exited()) stop_tracing_managed_memory();
        stop_is_due = false;
      });
    });
  });
}

}  // namespace memroof::guest
