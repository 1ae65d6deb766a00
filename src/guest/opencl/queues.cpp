// Every queue is made with profiling, and a program that did not ask for it is answered as if it
// were off. The layer's references to events are hidden likewise.

#include <map>
#include <optional>
#include <vector>

#include "guest/opencl/pending.hpp"

namespace memroof::guest::opencl {
namespace {

using PropertyList = std::vector<cl_queue_properties>;

// The queues whose profiling is ours, with the list that the program gave. An entry outlives its
// queue, as events may, until the handle is used again.
struct DisguisedQueues {
  std::mutex mutex;
  std::map<cl_command_queue, PropertyList> lists;
};

DisguisedQueues& disguised = per_process<DisguisedQueues>();

struct Collection {
  std::once_flag started;
};

Collection& collection = per_process<Collection>();

std::optional<PropertyList> disguise_of(cl_command_queue queue) {
  const std::scoped_lock lock(disguised.mutex);
  const auto found = disguised.lists.find(queue);
  return found == disguised.lists.end() ? std::nullopt : std::optional(found->second);
}

// Not before the first queue: by then the driver has set up its own exit handlers, so that ours
// runs first, and a program that only lists devices gets no thread.
void note_new_queue(cl_command_queue queue, const PropertyList* disguise) {
  if (queue == nullptr) return;
  shielded([&](Session& session) {
    // Other threads wait here, since the start discards any command that is already pending.
    std::call_once(collection.started, [&] { session.collect_with(collect_commands); });
    const std::scoped_lock lock(disguised.mutex);
    disguised.lists.erase(queue);
    if (disguise != nullptr) disguised.lists[queue] = *disguise;
  });
}

// Tries `profiled` if there is a session, and otherwise gives the program just what it asked for.
template <typename Profiled, typename Plain>
cl_command_queue make_queue(Profiled profiled, Plain plain) {
  cl_command_queue queue = nullptr;
  PropertyList given;
  shielded([&](Session&) { queue = profiled(given); });
  const bool ours = queue != nullptr;
  if (!ours) queue = plain();
  note_new_queue(queue, ours ? &given : nullptr);
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties flags, cl_int* error) {
  const auto create = [&](cl_command_queue_properties added) {
    return next.clCreateCommandQueue(context, device, flags | added, error);
  };
  const bool has_profiling = (flags & CL_QUEUE_PROFILING_ENABLE) != 0;
  return make_queue(
      [&](PropertyList&) { return has_profiling ? nullptr : create(CL_QUEUE_PROFILING_ENABLE); },
      [&] { return create(0); });
}

cl_command_queue create_queue_with_list(cl_context context, cl_device_id device,
                                        const cl_queue_properties* list, cl_int* error) {
  const auto create = [&](const cl_queue_properties* properties) {
    return next.clCreateCommandQueueWithProperties(context, device, properties, error);
  };
  const auto create_profiled = [&](PropertyList& given) -> cl_command_queue {
    cl_command_queue_properties flags = 0;
    PropertyList changed;
    for (const auto* pair = list; pair != nullptr && pair[0] != 0; pair += 2) {
      given.insert(given.end(), pair, pair + 2);
      if (pair[0] == CL_QUEUE_PROPERTIES) {
        flags = pair[1];
      } else {
        changed.insert(changed.end(), pair, pair + 2);
      }
    }
    if (list != nullptr) given.push_back(0);
    if ((flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) != 0) return nullptr;
    changed.insert(changed.end(), {CL_QUEUE_PROPERTIES, flags | CL_QUEUE_PROFILING_ENABLE, 0});
    return create(changed.data());
  };
  return make_queue(create_profiled, [&] { return create(list); });
}

// An event refers to its queue and context, so ours must be gone before those are counted or freed.
void release_finished_events() {
  shielded([](Session& session) { collect_finished_commands(session); });
}

cl_int queue_info(cl_command_queue queue, cl_command_queue_info name, std::size_t room,
                  void* target, std::size_t* size) {
  if (name == CL_QUEUE_REFERENCE_COUNT) release_finished_events();
  std::optional<PropertyList> given;
  if (name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY) {
    shielded([&](Session&) { given = disguise_of(queue); });
  }
  if (given && name == CL_QUEUE_PROPERTIES_ARRAY) {
    const cl_int status = next.clGetCommandQueueInfo(queue, name, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) return status;  // a driver before OpenCL 3.0
    return answer(given->data(), given->size() * sizeof(cl_queue_properties), room, target, size);
  }
  const cl_int status = next.clGetCommandQueueInfo(queue, name, room, target, size);
  if (given && status == CL_SUCCESS && target != nullptr) {
    *static_cast<cl_command_queue_properties*>(target) &= ~cl_bitfield{CL_QUEUE_PROFILING_ENABLE};
  }
  return status;
}

// From OpenCL 1.0. A program that turns profiling on this way has a right to its times.
cl_int set_queue_flags(cl_command_queue queue, cl_command_queue_properties flags, cl_bool enable,
                       cl_command_queue_properties* earlier) {
  const cl_int status = next.clSetCommandQueueProperty(queue, flags, enable, earlier);
  if (status != CL_SUCCESS) return status;
  shielded([&](Session&) {
    const std::scoped_lock lock(disguised.mutex);
    if (!disguised.lists.contains(queue)) return;
    if (earlier != nullptr) *earlier &= ~cl_bitfield{CL_QUEUE_PROFILING_ENABLE};
    if ((flags & CL_QUEUE_PROFILING_ENABLE) != 0) disguised.lists.erase(queue);
  });
  return status;
}

cl_int event_times(cl_event event, cl_profiling_info name, std::size_t room, void* target,
                   std::size_t* size) {
  bool hidden = false;
  shielded([&](Session&) {
    auto* const queue = info<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    hidden = disguise_of(queue).has_value();
  });
  if (hidden) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return next.clGetEventProfilingInfo(event, name, room, target, size);
}

cl_int event_info(cl_event event, cl_event_info name, std::size_t room, void* target,
                  std::size_t* size) {
  const bool counts = name == CL_EVENT_REFERENCE_COUNT && target != nullptr;
  const cl_int status = next.clGetEventInfo(event, name, room, target, size);
  if (!counts || status != CL_SUCCESS) return status;
  shielded([&](Session&) { *static_cast<cl_uint*>(target) -= holds_event(event) ? 1 : 0; });
  return status;
}

}  // namespace

void intercept_queues(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_queue_with_list;
  table.clGetCommandQueueInfo = queue_info;
  table.clSetCommandQueueProperty = set_queue_flags;
  table.clGetEventProfilingInfo = event_times;
  table.clGetEventInfo = event_info;
  table.clGetContextInfo = [](cl_context context, cl_context_info name, auto... rest) {
    if (name == CL_CONTEXT_REFERENCE_COUNT) release_finished_events();
    return next.clGetContextInfo(context, name, rest...);
  };
  table.clReleaseCommandQueue = [](cl_command_queue queue) {
    release_finished_events();
    return next.clReleaseCommandQueue(queue);
  };
  table.clReleaseContext = [](cl_context context) {
    release_finished_events();
    return next.clReleaseContext(context);
  };
}

}  // namespace memroof::guest::opencl
