// CUPTI's trace and callbacks. Records wait here until they are flushed, as they do in CUPTI.

#include <cupti.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>

#include "standins/nvidia/standin.hpp"

namespace memroof::standin {
namespace {

// CUPTI 12.8 appends the count to the record.
struct BatchedCopy {
  CUpti_ActivityMemcpy5 copy;
  std::uint64_t copies;
};

union AnyRecord {
  CUpti_ActivityKernel9 kernel;
  BatchedCopy copy;
  CUpti_ActivityMemcpyPtoP4 peer_copy;
  CUpti_ActivityAPI call;
  CUpti_ActivityDevice4 device;
  CUpti_ActivityUnifiedMemoryCounter2 paging;
};

struct Trace {
  std::mutex mutex;
  std::vector<AnyRecord> waiting;
  std::set<std::string> names;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::uint8_t* held_buffer = nullptr;
  std::atomic<CUpti_TimestampCallbackFunc> clock = nullptr;
  const bool wsl = setting("STANDIN_WSL", 0) != 0;
  const bool incomplete = setting("STANDIN_INCOMPLETE", 0) != 0;
  std::size_t dropped = setting("STANDIN_DROPPED", 0);
  CUpti_CallbackFunc callback = nullptr;
  void* callback_data = nullptr;
  std::atomic<bool> kernels_enabled = false;
  std::atomic<bool> paging_enabled = false;
  std::atomic<bool> missed_managed_memory = false;
  std::set<CUpti_CallbackId> traced_calls;
  std::set<CUpti_CallbackId> called_back;
  std::atomic<std::uint32_t> correlation = 0;
  std::atomic<std::uint32_t> last_traced_graph_launch = 0;  // its correlation
};

Trace& trace = *new Trace;
thread_local std::uint32_t own_correlation = 0;  // of this thread's last call

template <typename Record>
void emit(const Record& record) {
  const std::scoped_lock lock(trace.mutex);
  std::memcpy(&trace.waiting.emplace_back(), &record, sizeof record);
}

const char* lasting(const std::string& name) {
  const std::scoped_lock lock(trace.mutex);
  return trace.names.insert(name).first->c_str();
}

void emit_kernel(const std::string& name, std::uint64_t start_ns, std::uint64_t end_ns,
                 unsigned blocks, int device, std::uint64_t node = 0) {
  if (!trace.kernels_enabled) return;
  emit(CUpti_ActivityKernel9{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                             .registersPerThread = 16,
                             .start = start_ns,
                             .end = end_ns,
                             .deviceId = static_cast<std::uint32_t>(device),
                             .streamId = 7,
                             .gridX = static_cast<int>(blocks),
                             .gridY = 1,
                             .gridZ = 1,
                             .blockX = 256,
                             .blockY = 1,
                             .blockZ = 1,
                             .correlationId = own_correlation,
                             .name = lasting(name),
                             .graphNodeId = node,
                             .graphId = static_cast<std::uint32_t>(node >> 32)});
}

std::uint64_t clock_ns() {
  if (const auto chosen = trace.clock.load()) return chosen();
  timespec time{};
  clock_gettime(trace.wsl ? CLOCK_MONOTONIC_RAW : CLOCK_REALTIME, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

const std::map<CUpti_CallbackId, const char*> call_names{
    {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, "cuLaunchKernel"},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, "cuStreamBeginCapture_v2"},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, "cuStreamEndCapture"},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphAddKernelNode, "cuGraphAddKernelNode"},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, "cuGraphInstantiateWithFlags"},
    {CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, "cuGraphLaunch"},
    {CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, "cuStreamSynchronize"},
    {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, "cuProfilerStart"},
    {CUPTI_DRIVER_TRACE_CBID_cuProfilerStop, "cuProfilerStop"}};

bool holds(const std::set<CUpti_CallbackId>& calls, CUpti_CallbackId id) {
  const std::scoped_lock lock(trace.mutex);
  return calls.contains(id);
}

// Does `work` as a call of the driver, with the callbacks and the record that were asked for.
void call(CUpti_CallbackId id, CUpti_CallbackData data,
          const std::function<void(std::uint64_t start_ns)>& work) {
  data.functionName = call_names.at(id);
  // CUPTI ends a call's correlation as it calls back at the exit.
  thread_local bool awaits_exit = false;
  thread_local bool stuck = false;
  if (!awaits_exit && !stuck) own_correlation = ++trace.correlation;
  data.correlationId = own_correlation;
  const auto call_back = [&](CUpti_ApiCallbackSite site) {
    data.callbackSite = site;
    if (!holds(trace.called_back, id)) return;
    awaits_exit = site == CUPTI_API_ENTER;
    trace.callback(trace.callback_data, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  };
  const std::uint64_t start_ns = clock_ns();
  const bool traced = holds(trace.traced_calls, id);
  call_back(CUPTI_API_ENTER);
  work(start_ns);
  call_back(CUPTI_API_EXIT);
  if (!traced) return;
  // CUPTI misses the exit of a call that it has stopped tracing.
  stuck = stuck || !holds(trace.traced_calls, id);
  emit(CUpti_ActivityAPI{CUPTI_ACTIVITY_KIND_DRIVER, id, start_ns, clock_ns(), 0,
                         static_cast<std::uint32_t>(gettid()), own_correlation});
}

// A node's handle points to its id.
void tell_of_node(std::uint64_t node, std::uint64_t original = 0) {
  CUpti_GraphData graph{.node = reinterpret_cast<CUgraphNode>(&node),
                        .originalNode = reinterpret_cast<CUgraphNode>(&original)};
  const CUpti_ResourceData data{.resourceDescriptor = &graph};
  if (trace.callback == nullptr) return;
  trace.callback(
      trace.callback_data, CUPTI_CB_DOMAIN_RESOURCE,
      original != 0 ? CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED : CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
      &data);
}

// A graph that is no longer traced goes on writing its times where its last traced launch did.
void note_graph_launch(std::uint64_t start_ns) {
  if (trace.kernels_enabled) {
    trace.last_traced_graph_launch = own_correlation;
    return;
  }
  const std::scoped_lock lock(trace.mutex);
  for (AnyRecord& record : trace.waiting) {
    if (record.kernel.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
        record.kernel.correlationId == trace.last_traced_graph_launch)
      record.kernel.end = start_ns + 2000;
  }
}

}  // namespace

// The ids and their order are those that driver 580 gives.
void launch_graph(int times, const std::function<void(const char*)>& before_node) {
  const auto plain_call = [](CUpti_CallbackId id, const std::function<void()>& work) {
    CUresult result = CUDA_SUCCESS;
    call(id, {.functionReturnValue = &result}, [&](std::uint64_t) { work(); });
  };
  plain_call(CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2, [] {});
  before_node("inner");
  plain_call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, [] { tell_of_node(0x2'0000'0000); });
  plain_call(CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture, [] {});
  tell_of_node(0x3'0000'0000, 0x2'0000'0000);
  before_node("outer");
  plain_call(CUPTI_DRIVER_TRACE_CBID_cuGraphAddKernelNode, [] { tell_of_node(0x1'0000'0001); });
  plain_call(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, [] {
    tell_of_node(0x5'0000'0000, 0x3'0000'0000);
    tell_of_node(0x4'0000'0000, 0x1'0000'0000);
    tell_of_node(0x4'0000'0001, 0x1'0000'0001);
  });
  for (int time = 0; time < times; ++time) {
    call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, {}, [](std::uint64_t start_ns) {
      note_graph_launch(start_ns);
      emit_kernel("inner", start_ns, start_ns + 1000, 1, 0, 0x4'0000'0002);
      emit_kernel("outer", start_ns + 1000, start_ns + 2000, 1, 0, 0x4'0000'0001);
      std::this_thread::sleep_for(std::chrono::microseconds(2));
    });
  }
}

void trace_row(const Row& row) {
  const std::uint64_t start_ns = std::stoull(row[2]);
  const std::uint64_t end_ns = std::stoull(row[3]);
  const std::string& name = row[6];
  if (row[1] == "kernel") {
    emit_kernel(name, start_ns, end_ns, 1, 0);
    return;
  }
  CUpti_ActivityMemcpy5 copy{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                             .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
                             .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                             .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                             .bytes = std::stoull(row[5]),
                             .start = start_ns,
                             .end = end_ns};
  const auto host = name.ends_with("pinned") ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED
                                             : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
  if (name.starts_with("h2d")) {
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD;
    copy.srcKind = host;
  } else if (name.starts_with("d2h")) {
    copy.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
    copy.dstKind = host;
  }
  emit(BatchedCopy{copy, 1});
}

void copy_batch(std::uint64_t copies, std::uint64_t bytes) {
  const std::uint64_t start_ns = clock_ns();
  emit(BatchedCopy{{.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                    .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
                    .bytes = bytes,
                    .start = start_ns,
                    .end = start_ns + 1000},
                   copies});
}

void copy_to_peer(std::uint64_t bytes) {
  const std::uint64_t start_ns = clock_ns();
  emit(CUpti_ActivityMemcpyPtoP4{.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                 .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                 .bytes = bytes,
                                 .start = start_ns,
                                 .end = start_ns + 1000,
                                 .dstDeviceId = 1});
}

void launch(const std::string& name, unsigned blocks, int device, unsigned rounds) {
  void* argument = &rounds;
  const cuLaunchKernel_params params{nullptr, blocks, 1, 1, 256, 1, 1, 0, nullptr, &argument};
  call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
       {.functionParams = &params,
        .symbolName = name.c_str(),
        .context = reinterpret_cast<CUcontext>(&device)},
       [&](std::uint64_t start_ns) {
         count_launch(blocks * rounds);
         emit_kernel(name, start_ns, start_ns + std::uint64_t{1000} * blocks * rounds, blocks,
                     device);
         std::this_thread::sleep_for(std::chrono::microseconds(blocks * rounds));
       });
}

// For Python's ctypes.
extern "C" void standin_launch(const char* name, unsigned blocks) { launch(name, blocks, 0); }

void wait_in_call(const std::function<void()>& wait) {
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize, {}, [&](std::uint64_t) { wait(); });
}

bool traces_paging() { return trace.paging_enabled; }

void note_managed_allocation() { trace.missed_managed_memory = !trace.paging_enabled; }

void call_profiler(bool start) {
  call(start ? CUPTI_DRIVER_TRACE_CBID_cuProfilerStart : CUPTI_DRIVER_TRACE_CBID_cuProfilerStop, {},
       [](std::uint64_t) {});
}

void launch_paging(const std::string& name, std::uint64_t bytes) {
  const std::uint64_t start_ns = clock_ns();
  emit_kernel(name, start_ns, start_ns + 100'000, 1, 0);
  for (const auto kind : {CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT,
                          CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD}) {
    if (!trace.paging_enabled || trace.missed_managed_memory) break;
    emit(CUpti_ActivityUnifiedMemoryCounter2{.kind = CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER,
                                             .counterKind = kind,
                                             .value = bytes,
                                             .start = start_ns + 5'000,
                                             .end = start_ns + 95'000});
  }
  std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void raise_under_lock(int signal) {
  const std::scoped_lock lock(trace.mutex);
  std::raise(signal);
}

void hold_buffer(std::uint8_t* buffer) {
  const std::scoped_lock lock(trace.mutex);
  trace.held_buffer = buffer;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)
extern "C" {

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  const std::scoped_lock lock(trace.mutex);
  trace.request = request;
  trace.complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize() {
  trace.kernels_enabled = false;
  return cuptiActivityRegisterCallbacks(nullptr, nullptr);
}

CUptiResult cuptiGetVersion(std::uint32_t* version) {
  *version = setting("STANDIN_VERSION", 130001);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* time_ns) {
  *time_ns = clock_ns();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  trace.clock = clock;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) trace.kernels_enabled = true;
  if (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) trace.paging_enabled = true;
  for (int id = 0; kind == CUPTI_ACTIVITY_KIND_DEVICE && id < setting("STANDIN_GPUS", 1); ++id) {
    // As under CUDA_VISIBLE_DEVICES, the program numbers the GPUs otherwise than the launcher.
    CUuuid uuid{};
    cuDeviceGetUuid_v2(&uuid, setting("STANDIN_GPUS", 1) - 1 - id);
    emit(CUpti_ActivityDevice4{.kind = kind,
                               .id = static_cast<std::uint32_t>(id),
                               .uuid = uuid,
                               .name = "NVIDIA H200",
                               .isCudaVisible = 1});
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
  if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) trace.kernels_enabled = false;
  if (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER) trace.paging_enabled = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig*,
                                                       std::uint32_t) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId id, std::uint8_t enable) {
  const std::scoped_lock lock(trace.mutex);
  trace.traced_calls.erase(id);
  if (enable != 0) trace.traced_calls.insert(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  std::unique_lock lock(trace.mutex);
  const auto records = std::exchange(trace.waiting, {});
  const auto request = trace.request;
  const auto complete = trace.complete;
  std::uint8_t* const held_buffer = std::exchange(trace.held_buffer, nullptr);
  lock.unlock();
  if (complete == nullptr) return CUPTI_ERROR_INVALID_OPERATION;
  if (held_buffer != nullptr) complete(nullptr, 0, held_buffer, 0, 0);
  for (const AnyRecord& record : records) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    std::size_t max_records = 0;
    request(&buffer, &size, &max_records);
    std::memcpy(buffer, &record, sizeof record);
    complete(nullptr, 0, buffer, size, sizeof record);
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t size,
                                       CUpti_Activity** record) {
  const bool first = std::exchange(*record, reinterpret_cast<CUpti_Activity*>(buffer)) == nullptr;
  if (first && size > 0) return CUPTI_SUCCESS;
  return trace.incomplete ? CUPTI_ERROR_INVALID_KIND : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, std::uint32_t id, const char** name) {
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API || !call_names.contains(id))
    return CUPTI_ERROR_INVALID_PARAMETER;
  *name = call_names.at(id);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* handle, CUpti_CallbackFunc callback,
                           void* data) {
  if (trace.callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  static bool is_first = true;
  if (std::exchange(is_first, false) && trace.kernels_enabled && setting("STANDIN_BUSY", 0) != 0)
    std::raise(SIGSEGV);
  trace.callback = callback;
  trace.callback_data = data;
  *handle = reinterpret_cast<CUpti_SubscriberHandle>(&trace);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle) {
  const std::scoped_lock lock(trace.mutex);
  trace.called_back.clear();
  trace.callback = nullptr;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, std::uint64_t* id) {
  *id = *reinterpret_cast<const std::uint64_t*>(node);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, std::uint32_t* device) {
  *device = *reinterpret_cast<const int*>(context);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char** text) {
  *text = "a stand-in's error";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, std::uint32_t, std::size_t* dropped) {
  *dropped = std::exchange(trace.dropped, 0);
  return CUPTI_SUCCESS;
}
CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType) { return CUPTI_SUCCESS; }
CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream, std::uint8_t, std::uint32_t*) {
  return CUPTI_SUCCESS;
}
CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  const std::scoped_lock lock(trace.mutex);
  if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return CUPTI_SUCCESS;
  trace.called_back.erase(id);
  if (enable != 0) trace.called_back.insert(id);
  return CUPTI_SUCCESS;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-identifier-naming)

}  // namespace memroof::standin
