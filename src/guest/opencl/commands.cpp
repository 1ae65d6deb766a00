// The calls that enqueue work or wait for it.

#include <tuple>

#include "guest/opencl/mappings.hpp"
#include "guest/opencl/pending.hpp"
#include "guest/sites/learner.hpp"

namespace memroof::guest::opencl {
namespace {

using guest::now_ns;
using spool::Movement;
using Sizes = const std::size_t*;

bool is_recording() {
  const Session* session = Session::current();
  return session != nullptr && session->recording();
}

bool succeeded(cl_int status) { return status == CL_SUCCESS; }
bool succeeded(const void* mapped) { return mapped != nullptr; }

// Makes the call, with an event of ours if the program wants none. `describe` then fills in what
// is particular to the command.
template <typename Function, typename Describe, typename... Arguments>
auto enqueue(const char* name, Function function, Describe describe, cl_command_queue queue,
             Arguments... given) {
  if (!is_recording()) {
    if (Session* session = Session::current()) session->note_unrecorded_work();
    return function(queue, given...);
  }
  std::tuple arguments{queue, given...};
  cl_event own_event = nullptr;
  cl_event*& event = std::get<cl_event*>(arguments);
  if (event == nullptr) event = &own_event;

  const std::int64_t start_ns = now_ns();
  const auto result = std::apply(function, arguments);
  const std::int64_t end_ns = now_ns();
  if (!succeeded(result)) return result;
  shielded([&](Session& session) {
    const auto flags =
        info<cl_command_queue_properties>(next.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
    Command command{
        .record = {.call = {start_ns, end_ns, 0, guest::this_thread_id()}},
        .call_name = name,
        .device = info<cl_device_id>(next.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE),
        .event = *event,
        .program_has_event = event != &own_event,
        .out_of_order = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0};
    describe(command);
    if (sites::is_learning())
      command.observation =
          sites::observe(session, {command.kernel_name.empty() ? name : command.kernel_name.c_str(),
                                   !command.kernel_name.empty()});
    if (command.program_has_event) next.clRetainEvent(command.event);
    add_pending(queue, std::move(command));
  });
  return result;
}

// For a stateless `Describe`, which is given the command and the call's arguments after the queue.
template <auto Slot, typename Describe>
void intercept(cl_icd_dispatch& table, const char* name, Describe /*describe*/) {
  static const char* const call_name = name;
  table.*Slot = [](cl_command_queue queue, auto... rest) {
    const auto describe = [&](Command& command) { Describe{}(command, rest...); };
    return enqueue(call_name, next.*Slot, describe, queue, rest...);
  };
}

template <auto Slot>
void intercept_wait(cl_icd_dispatch& table, const char* name) {
  static const char* const call_name = name;
  table.*Slot = [](auto... arguments) {
    if (!is_recording()) return (next.*Slot)(arguments...);
    spool::ApiCall call{.start_ns = now_ns(), .thread = guest::this_thread_id()};
    const cl_int status = (next.*Slot)(arguments...);
    call.end_ns = now_ns();
    shielded([&](Session& session) {
      session.record([&](spool::Buffer& out) {
        call.name = out.name(call_name);
        out.add(call);
      });
    });
    return status;
  };
}

#define MEMROOF_INTERCEPT(call, ...) intercept<&cl_icd_dispatch::call>(table, #call, __VA_ARGS__)

std::uint64_t volume(Sizes region) { return region[0] * region[1] * region[2]; }

std::uint64_t image_bytes(cl_mem image, Sizes region) {
  return volume(region) * info<std::size_t>(next.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

bool shares_host_memory(cl_device_id device) {
  return info<cl_bool>(next.clGetDeviceInfo, device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
}

void moves(Command& command, Movement movement, std::uint64_t bytes) {
  command.record.work = spool::OpenclWork::transfer;
  command.record.movement = movement;
  command.record.bytes = bytes;
}

// Pinning makes no difference to a device that works in the host's memory.
void moves(Command& command, Movement movement, std::uint64_t bytes, const void* host) {
  moves(command, movement, bytes);
  if (shares_host_memory(command.device)) return;
  command.record.host_memory = is_pinned(host) ? spool::Memory::pinned : spool::Memory::pageable;
}

void launches(Command& command, cl_kernel kernel, cl_uint axes, Sizes global, Sizes local) {
  spool::OpenclCommand& record = command.record;
  command.kernel_name = text_info(next.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  record.bytes = info<cl_ulong>(next.clGetKernelWorkGroupInfo, kernel, command.device,
                                CL_KERNEL_LOCAL_MEM_SIZE);
  for (cl_uint axis = 0; axis < 3; ++axis) {
    if (global != nullptr) record.global_size[axis] = axis < axes ? global[axis] : 1;
    if (local != nullptr) record.local_size[axis] = axis < axes ? local[axis] : 1;
  }
}

void intercept_kernels(cl_icd_dispatch& table) {
  MEMROOF_INTERCEPT(clEnqueueNDRangeKernel,
                    [](Command& c, cl_kernel kernel, cl_uint axes, Sizes, Sizes global, Sizes local,
                       auto...) { launches(c, kernel, axes, global, local); });
  MEMROOF_INTERCEPT(clEnqueueTask, [](Command& c, cl_kernel kernel, auto...) {
    constexpr std::size_t one = 1;
    launches(c, kernel, 1, &one, &one);
  });
}

// A read and a write take the same arguments.
template <Movement Way>
constexpr auto buffer_transfer = [](Command& c, cl_mem, cl_bool, std::size_t, std::size_t bytes,
                                    const void* host, auto...) { moves(c, Way, bytes, host); };
template <Movement Way>
constexpr auto rectangle_transfer = [](Command& c, cl_mem, cl_bool, Sizes, Sizes, Sizes region,
                                       auto, auto, auto, auto, const void* host,
                                       auto...) { moves(c, Way, volume(region), host); };
template <Movement Way>
constexpr auto image_transfer = [](Command& c, cl_mem image, cl_bool, Sizes, Sizes region, auto,
                                   auto, const void* host,
                                   auto...) { moves(c, Way, image_bytes(image, region), host); };

void intercept_host_transfers(cl_icd_dispatch& table) {
  MEMROOF_INTERCEPT(clEnqueueReadBuffer, buffer_transfer<Movement::d2h>);
  MEMROOF_INTERCEPT(clEnqueueWriteBuffer, buffer_transfer<Movement::h2d>);
  MEMROOF_INTERCEPT(clEnqueueReadBufferRect, rectangle_transfer<Movement::d2h>);
  MEMROOF_INTERCEPT(clEnqueueWriteBufferRect, rectangle_transfer<Movement::h2d>);
  MEMROOF_INTERCEPT(clEnqueueReadImage, image_transfer<Movement::d2h>);
  MEMROOF_INTERCEPT(clEnqueueWriteImage, image_transfer<Movement::h2d>);
  // Either end of this one may be on either side.
  MEMROOF_INTERCEPT(clEnqueueSVMMemcpy, [](Command& c, cl_bool, auto, auto, std::size_t bytes,
                                           auto...) { moves(c, Movement::unknown, bytes); });
}

void intercept_copies(cl_icd_dispatch& table) {
  MEMROOF_INTERCEPT(clEnqueueCopyBuffer,
                    [](Command& c, cl_mem, cl_mem, auto, auto, std::size_t bytes, auto...) {
                      moves(c, Movement::d2d, bytes);
                    });
  MEMROOF_INTERCEPT(clEnqueueCopyBufferRect,
                    [](Command& c, cl_mem, cl_mem, Sizes, Sizes, Sizes region, auto...) {
                      moves(c, Movement::d2d, volume(region));
                    });
  MEMROOF_INTERCEPT(clEnqueueCopyImage,
                    [](Command& c, cl_mem image, cl_mem, Sizes, Sizes, Sizes region, auto...) {
                      moves(c, Movement::d2d, image_bytes(image, region));
                    });
  MEMROOF_INTERCEPT(clEnqueueCopyImageToBuffer,
                    [](Command& c, cl_mem image, cl_mem, Sizes, Sizes region, auto...) {
                      moves(c, Movement::d2d, image_bytes(image, region));
                    });
  MEMROOF_INTERCEPT(clEnqueueCopyBufferToImage,
                    [](Command& c, cl_mem, cl_mem image, auto, Sizes, Sizes region, auto...) {
                      moves(c, Movement::d2d, image_bytes(image, region));
                    });
}

void intercept_fills(cl_icd_dispatch& table) {
  MEMROOF_INTERCEPT(clEnqueueFillBuffer, [](Command& c, cl_mem, auto, auto, auto, std::size_t bytes,
                                            auto...) { moves(c, Movement::fill, bytes); });
  MEMROOF_INTERCEPT(clEnqueueFillImage,
                    [](Command& c, cl_mem image, auto, Sizes, Sizes region, auto...) {
                      moves(c, Movement::fill, image_bytes(image, region));
                    });
  MEMROOF_INTERCEPT(clEnqueueSVMMemFill, [](Command& c, auto, auto, auto, std::size_t bytes,
                                            auto...) { moves(c, Movement::fill, bytes); });
}

void maps(Command& command, spool::OpenclWork work, const Mapping& mapping) {
  const bool is_map = work == spool::OpenclWork::map;
  const bool in_place = shares_host_memory(command.device);
  const bool copies =
      is_map ? (mapping.flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0 : mapping.flags != CL_MAP_READ;
  moves(command, is_map ? Movement::d2h : Movement::h2d, copies && !in_place ? mapping.bytes : 0);
  command.record.work = work;
  if (mapping.pinned && !in_place) command.record.host_memory = spool::Memory::pinned;
}

// `measure` gives the bytes. It runs only once the driver has accepted the arguments.
template <typename Function, typename Measure, typename... Rest>
void* map_memory(const char* name, Function function, Measure measure, cl_command_queue queue,
                 cl_mem memory, cl_bool blocking, cl_map_flags flags, Rest... rest) {
  const auto mapping = [&] {
    const auto made_with = info<cl_mem_flags>(next.clGetMemObjectInfo, memory, CL_MEM_FLAGS);
    return Mapping{memory, measure(), flags, (made_with & CL_MEM_ALLOC_HOST_PTR) != 0};
  };
  const auto describe = [&](Command& c) { maps(c, spool::OpenclWork::map, mapping()); };
  void* pointer = enqueue(name, function, describe, queue, memory, blocking, flags, rest...);
  if (pointer != nullptr) shielded([&](Session&) { add_mapping(pointer, mapping()); });
  return pointer;
}

void intercept_maps(cl_icd_dispatch& table) {
  table.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                cl_map_flags flags, std::size_t offset, std::size_t bytes,
                                auto... rest) {
    const auto measure = [&] { return bytes; };
    return map_memory("clEnqueueMapBuffer", next.clEnqueueMapBuffer, measure, queue, buffer,
                      blocking, flags, offset, bytes, rest...);
  };
  table.clEnqueueMapImage = [](cl_command_queue queue, cl_mem image, cl_bool blocking,
                               cl_map_flags flags, Sizes origin, Sizes region, auto... rest) {
    const auto measure = [&] { return image_bytes(image, region); };
    return map_memory("clEnqueueMapImage", next.clEnqueueMapImage, measure, queue, image, blocking,
                      flags, origin, region, rest...);
  };
  table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem memory, void* pointer,
                                     auto... rest) {
    Mapping mapping;
    shielded([&](Session&) { mapping = take_mapping(pointer, memory).value_or(Mapping{}); });
    const auto describe = [&](Command& c) { maps(c, spool::OpenclWork::unmap, mapping); };
    return enqueue("clEnqueueUnmapMemObject", next.clEnqueueUnmapMemObject, describe, queue, memory,
                   pointer, rest...);
  };
}

}  // namespace

void intercept_commands(cl_icd_dispatch& table) {
  intercept_kernels(table);
  intercept_host_transfers(table);
  intercept_copies(table);
  intercept_fills(table);
  intercept_maps(table);
  intercept_wait<&cl_icd_dispatch::clFinish>(table, "clFinish");
  intercept_wait<&cl_icd_dispatch::clWaitForEvents>(table, "clWaitForEvents");
}

}  // namespace memroof::guest::opencl
