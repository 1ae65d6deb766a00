#include "guest/cuda/activity_records.hpp"

#include "guest/cuda/api_calls.hpp"
#include "guest/cuda/call_sites.hpp"
#include "guest/cuda/used_gpus.hpp"
#include "spool/uuid.hpp"

// CUPTI's records grow at their ends. The versions named here are those of CUDA 12, whose fields
// later versions keep in place, so one build reads the records of either.

namespace memroof::guest {
namespace {

template <typename Record, typename Activity>
Record device_work(const Activity& activity) {
  note_work_on(activity.deviceId);
  Record record{};
  record.start_ns = static_cast<std::int64_t>(activity.start);
  record.end_ns = static_cast<std::int64_t>(activity.end);
  record.device = activity.deviceId;
  record.stream = activity.streamId;
  record.graph = activity.graphId;
  record.correlation = activity.correlationId;
  return record;
}

template <typename Record>
Fate add_if_timed(const Record& record, spool::Buffer& out, std::string_view tail = {}) {
  if (record.start_ns == 0 || record.end_ns < record.start_ns) return Fate::untimed;
  out.add(record, tail);
  return Fate::handled;
}

spool::Kernel kernel_record(const CUpti_ActivityKernel9& activity, spool::Buffer& out) {
  auto kernel = device_work<spool::Kernel>(activity);
  kernel.name = out.name(activity.name != nullptr ? activity.name : "(unnamed)");
  kernel.grid = {static_cast<std::uint32_t>(activity.gridX),
                 static_cast<std::uint32_t>(activity.gridY),
                 static_cast<std::uint32_t>(activity.gridZ)};
  kernel.block = {static_cast<std::uint16_t>(activity.blockX),
                  static_cast<std::uint16_t>(activity.blockY),
                  static_cast<std::uint16_t>(activity.blockZ)};
  kernel.registers = activity.registersPerThread;
  kernel.shared_bytes =
      static_cast<std::uint32_t>(activity.staticSharedMemory + activity.dynamicSharedMemory);
  kernel.scratch_bytes = activity.localMemoryPerThread;
  return kernel;
}

template <typename Value>
std::string bytes_of(const std::optional<Value>& value) {
  return value ? std::string(reinterpret_cast<const char*>(&*value), sizeof(Value)) : std::string();
}

Fate add_kernel(const CUpti_ActivityKernel9& activity, spool::Buffer& out) {
  const spool::Kernel kernel = kernel_record(activity, out);
  if (activity.graphId == 0) {
    notice_kernel(kernel);
    return add_if_timed(kernel, out);
  }
  // The upper half of a node's id is its graph's.
  const auto position = static_cast<std::uint32_t>(activity.graphNodeId);
  const auto node = static_cast<std::uint16_t>(position < UINT16_MAX ? position + 1 : 0);
  return add_if_timed(kernel, out,
                      bytes_of(std::optional(node)) + bytes_of(site_of_node(activity.graphNodeId)));
}

Fate add_transfer(const spool::Transfer& transfer, std::uint64_t graph_node_id,
                  spool::Buffer& out) {
  return add_if_timed(transfer, out,
                      transfer.graph != 0 ? bytes_of(site_of_node(graph_node_id)) : "");
}

spool::Memory memory_of(unsigned kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
      return spool::Memory::pageable;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
      return spool::Memory::pinned;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
      return spool::Memory::managed;
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE:
    case CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC:
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
      return spool::Memory::device;
    default:
      return spool::Memory::unknown;
  }
}

spool::Movement movement_of(unsigned kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return spool::Movement::h2d;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return spool::Movement::d2h;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
      return spool::Movement::d2d;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
      return spool::Movement::p2p;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return spool::Movement::h2h;
    default:
      return spool::Movement::unknown;
  }
}

template <typename Activity>
spool::Transfer copy_record(const Activity& activity) {
  auto copy = device_work<spool::Transfer>(activity);
  copy.bytes = activity.bytes;
  copy.peer_device = activity.deviceId;
  copy.movement = movement_of(activity.copyKind);
  copy.source = memory_of(activity.srcKind);
  copy.destination = memory_of(activity.dstKind);
  if constexpr (requires { activity.dstDeviceId; }) {
    copy.device = activity.srcDeviceId;
    copy.peer_device = activity.dstDeviceId;
  }
  return copy;
}

Fate add_copy(const CUpti_ActivityMemcpy5& activity, spool::Buffer& out) {
  if (add_transfer(copy_record(activity), activity.graphNodeId, out) == Fate::untimed)
    return Fate::untimed;
#if CUPTI_API_VERSION >= 26
  static const bool counts_copies = cupti::version() >= 26;  // that of CUDA 12.8
  const std::uint64_t copies =
      counts_copies ? reinterpret_cast<const CUpti_ActivityMemcpy6&>(activity).copyCount : 1;
  if (copies > 1) out.add(spool::CopyBatch{copies});
#endif
  return Fate::handled;
}

Fate add_peer_copy(const CUpti_ActivityMemcpyPtoP4& activity, spool::Buffer& out) {
  return add_transfer(copy_record(activity), activity.graphNodeId, out);
}

Fate add_fill(const CUpti_ActivityMemset4& activity, spool::Buffer& out) {
  auto fill = device_work<spool::Transfer>(activity);
  fill.bytes = activity.bytes;
  fill.movement = spool::Movement::fill;
  fill.destination = memory_of(activity.memoryKind);
  return add_transfer(fill, activity.graphNodeId, out);
}

Fate add_paging(const CUpti_ActivityUnifiedMemoryCounter2& event, spool::Buffer& out) {
  spool::Paging paging{.start_ns = static_cast<std::int64_t>(event.start),
                       .end_ns = static_cast<std::int64_t>(event.end),
                       .bytes = event.value,
                       .device = event.srcId};
  switch (event.counterKind) {
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_HTOD:
      paging.movement = spool::Movement::h2d;
      paging.device = event.dstId;
      break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOH:
      paging.movement = spool::Movement::d2h;
      break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_BYTES_TRANSFER_DTOD:
      paging.movement = spool::Movement::p2p;
      paging.peer_device = event.dstId;
      break;
    case CUPTI_ACTIVITY_UNIFIED_MEMORY_COUNTER_KIND_GPU_PAGE_FAULT:
      paging.bytes = 0;
      break;
    default:
      return Fate::handled;
  }
  add_if_timed(paging, out);
  return Fate::handled;
}

Fate add_api_call(const CUpti_ActivityAPI& call, spool::Buffer& out) {
  const std::string_view name = call_name(call);
  if (name.empty()) return Fate::handled;
  add_if_timed(
      spool::ApiCall{static_cast<std::int64_t>(call.start), static_cast<std::int64_t>(call.end),
                     out.name(name), call.threadId, call.correlationId},
      out);
  return Fate::handled;
}

Fate add_device(const CUpti_ActivityDevice4& device, spool::Buffer& out) {
  if (device.isCudaVisible == 0) return Fate::handled;
  const CUuuid uuid = device.isMigEnabled != 0 ? device.migUuid : device.uuid;
  out.add(
      spool::Device{
          .id = device.id,
          .compute_capability = 10 * device.computeCapabilityMajor + device.computeCapabilityMinor,
          .compute_units = device.numMultiprocessors,
          .waves_per_unit = device.maxWarpsPerMultiprocessor,
          .clock_khz = device.coreClockRate,
          .l2_bytes = device.l2CacheSize,
          .memory_bytes = device.globalMemorySize},
      spool::texts({spool::gpu_uuid_text(uuid.bytes), device.name != nullptr ? device.name : ""}));
  return Fate::handled;
}

}  // namespace

Fate copy_activity(const CUpti_Activity& activity, Window window, spool::Buffer& out) {
  const auto add_as = [&]<typename Record>(Fate (*add)(const Record&, spool::Buffer&)) {
    const auto& record = reinterpret_cast<const Record&>(activity);
    if constexpr (requires { record.end; }) {
      const auto end_ns = static_cast<std::int64_t>(record.end);
      if (end_ns > window.end_ns) return Fate::late;
      if (activity.kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && end_ns < window.start_ns)
        return Fate::handled;
    }
    return add(record, out);
  };
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return add_as(add_kernel);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      return add_as(add_copy);
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      return add_as(add_peer_copy);
    case CUPTI_ACTIVITY_KIND_MEMSET:
      return add_as(add_fill);
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
      return add_as(add_api_call);
    case CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER:
      return add_as(add_paging);
    case CUPTI_ACTIVITY_KIND_DEVICE:
      return add_as(add_device);
    default:
      return Fate::handled;
  }
}

}  // namespace memroof::guest
