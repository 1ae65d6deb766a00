#include "guest/cuda/footprint/callbacks.hpp"

#include <unistd.h>

#include <chrono>
#include <csignal>
#include <utility>

#include "guest/cuda/footprint/meter.hpp"
#include "guest/cuda/footprint/tensors.hpp"
#include "guest/cuda/nvtx.hpp"
#include "guest/runtime/per_process.hpp"
#include "guest/sites/learner.hpp"
#include "spool/folder.hpp"

namespace memroof::guest::footprint {
namespace {

struct State {
  Modules modules;
  FootprintLog log;
  std::atomic<int> captures = 0;
  std::atomic<bool> has_graphs = false;
  std::atomic<bool> missed_work = false;
  // It is held from a launch's beginning to its end, and guards the rest.
  std::recursive_timed_mutex mutex;
  std::optional<Meter> meter;
  bool wants_sites = false;
};

State& state() { return per_process<State>(); }

enum class Open : std::uint8_t { nothing, launch, graph };
thread_local Open open_work = Open::nothing;
thread_local bool in_callback = false;  // Our own calls of the library call back too.

// The holder may be waiting for a lock of the driver's that this thread has, so this can give up.
std::unique_lock<std::recursive_timed_mutex> lock_meter() {
  constexpr std::chrono::seconds patience(5);
  std::unique_lock lock(state().mutex, patience);
  if (!lock) state().missed_work = true;
  if (lock && !state().meter) lock.unlock();
  if (lock && state().missed_work.exchange(false)) state().meter->interrupt();
  return lock;
}

std::uint32_t site_of(Session& session, std::string_view name, bool is_launch) {
  return sites::is_learning() ? sites::observe(session, {name, is_launch, innermost_range()}).site
                              : spool::no_site;
}

// Sites are learned without a pause for as long as there may be more to measure.
void follow_progress(Session& session) {
  const bool enough = state().meter->has_enough();
  if (std::exchange(state().wants_sites, !enough) == enough)
    (enough ? sites::end_capture : sites::begin_capture)(session);
  if (enough && session.settings().contains(spool::setting::until_measured)) {
    state().meter.reset();
    session.finish();
    kill(getpid(), SIGTERM);
  }
}

template <typename Begin>
void begin_work(Open work, Begin begin) {
  if (open_work != Open::nothing || state().captures > 0) return;
  auto lock = lock_meter();
  if (!lock) return;
  open_work = work;
  lock.release();
  begin(*state().meter);
}

void end_work(Session& session, Open work, Sanitizer_StreamHandle stream) {
  if (open_work != work) return;
  open_work = Open::nothing;
  const std::unique_lock lock(state().mutex, std::adopt_lock);
  state().meter->end(stream);
  follow_progress(session);
}

void on_launch(Session& session, Sanitizer_CallbackId id, const Sanitizer_LaunchData& launch) {
  if (id == SANITIZER_CBID_LAUNCH_END) return end_work(session, Open::launch, launch.hStream);
  if (id != SANITIZER_CBID_LAUNCH_BEGIN || state().captures > 0 || launch.functionName == nullptr)
    return;
  const std::uint32_t site = site_of(session, launch.functionName, /*is_launch=*/true);
  begin_work(Open::launch, [&](Meter& meter) { meter.begin_launch(launch, site); });
}

Measured transfer_of(const Sanitizer_MemcpyData& copy) {
  const bool is_flat = copy.height * std::max<std::uint64_t>(copy.depth, 1) <= 1;
  const auto rows = [&](std::uint64_t address, std::uint64_t pitch) {
    return is_flat ? Rows{address, copy.size, 1} : Rows{address, copy.width, copy.height, pitch};
  };
  const bool on_device = copy.direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE;
  Measured transfer;
  transfer.record.work =
      on_device ? spool::FootprintWork::device_copy : spool::FootprintWork::other_transfer;
  // Nothing says how far apart the planes of a copy in three dimensions lie.
  if (copy.depth > 1 || copy.direction == SANITIZER_MEMCPY_DIRECTION_UNKNOWN)
    transfer.record.gap = spool::Gap::other_access;
  if (on_device || copy.direction == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_HOST)
    transfer.source = rows(copy.srcAddress, copy.srcPitch);
  if (on_device || copy.direction == SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE)
    transfer.target = rows(copy.dstAddress, copy.dstPitch);
  return transfer;
}

Measured transfer_of(const Sanitizer_MemsetData& fill) {
  Measured transfer;
  transfer.record.work = spool::FootprintWork::other_transfer;
  transfer.target = {fill.address, fill.width * std::max(fill.elementSize, 1U),
                     std::max<std::uint64_t>(fill.height, 1), fill.pitch};
  return transfer;
}

void on_transfer(Measured transfer, Sanitizer_StreamHandle stream) {
  if (state().captures > 0 || open_work == Open::launch) return;
  if (const auto lock = lock_meter()) state().meter->add_transfer(std::move(transfer), stream);
}

void on_node(const Sanitizer_GraphNodeLaunchData& node) {
  if (open_work != Open::graph || node.isGraphUpload != 0) return;
  if (node.nodeType == CU_GRAPH_NODE_TYPE_KERNEL) state().meter->add_node(node.launchData);
  if (node.nodeType == CU_GRAPH_NODE_TYPE_MEMCPY)
    on_transfer(transfer_of(node.memcpyData), nullptr);
  if (node.nodeType == CU_GRAPH_NODE_TYPE_MEMSET)
    on_transfer(transfer_of(node.memsetData), nullptr);
}

void on_graph(Session& session, Sanitizer_CallbackId id, const void* data) {
  if (id == SANITIZER_CBID_GRAPHS_NODE_LAUNCH_BEGIN) {
    on_node(*static_cast<const Sanitizer_GraphNodeLaunchData*>(data));
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_BEGIN) {
    const auto& graph = *static_cast<const Sanitizer_GraphLaunchData*>(data);
    if (graph.isGraphUpload == 0)
      begin_work(Open::graph, [&](Meter& meter) { meter.begin_graph(graph); });
  } else if (id == SANITIZER_CBID_GRAPHS_LAUNCH_END) {
    end_work(session, Open::graph, static_cast<const Sanitizer_GraphLaunchData*>(data)->hStream);
  } else if (id == SANITIZER_CBID_GRAPHS_GRAPHEXEC_DESTROYING) {
    if (const auto lock = lock_meter())
      state().meter->forget(static_cast<const Sanitizer_GraphExecData*>(data)->graphExec);
  }
}

void on_tensor(std::uint64_t address, std::int64_t bytes) {
  shielded([&](Session& session) {
    if (bytes < 0) return state().log.remove_buffer(session, address, /*is_tensor=*/true);
    state().log.add_buffer(session, address,
                           {.bytes = static_cast<std::uint64_t>(bytes),
                            .site = site_of(session, "", /*is_launch=*/false),
                            .is_tensor = 1});
  });
}

void on_allocation(Session& session, const Sanitizer_ResourceMemoryData& memory) {
  const bool is_variable = (memory.flags & SANITIZER_MEMORY_FLAG_MODULE) != 0;
  state().log.add_buffer(
      session, memory.address,
      {.bytes = memory.size,
       .site = is_variable ? spool::no_site : site_of(session, "", /*is_launch=*/false),
       .is_managed =
           static_cast<std::uint8_t>((memory.flags & SANITIZER_MEMORY_FLAG_MANAGED) != 0)});
}

void on_resource(Session& session, Sanitizer_CallbackId id, const void* data) {
  const auto* memory = static_cast<const Sanitizer_ResourceMemoryData*>(data);
  const auto* module = static_cast<const Sanitizer_ResourceModuleData*>(data);
  switch (id) {
    case SANITIZER_CBID_RESOURCE_MODULE_LOADED: {
      const auto loaded = state().modules.add(*module);
      if (const auto lock = lock_meter()) state().meter->notice(*loaded);
      return;
    }
    case SANITIZER_CBID_RESOURCE_MODULE_UNLOAD_STARTING:
      return state().modules.remove(module->module);
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_ALLOC:
    case SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC:
      return on_allocation(session, *memory);
    case SANITIZER_CBID_RESOURCE_DEVICE_MEMORY_FREE:
    case SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC:
      return state().log.remove_buffer(session, memory->address, /*is_tensor=*/false);
    case SANITIZER_CBID_RESOURCE_STREAM_DESTROY_STARTING:
      // Where its handle lies in `data` depends on the library's version.
      if (const auto lock = lock_meter()) state().meter->forget_streams();
      return;
    case SANITIZER_CBID_RESOURCE_CONTEXT_DESTROY_STARTING:
      if (const auto lock = lock_meter())
        state().meter->forget(static_cast<const Sanitizer_ResourceContextData*>(data)->context);
      return;
    default:
      return;
  }
}

void on_call(const Sanitizer_CallbackData& call) {
  const bool enters = call.callbackSite == SANITIZER_API_ENTER;
  const std::string_view name = call.functionName;
  if (name.starts_with("cuLaunch")) {
    if (!enters || state().captures > 0 || open_work != Open::nothing) return;
    if (const auto lock = lock_meter())
      state().meter->before_launch(call.symbolName != nullptr ? call.symbolName : "");
    return;
  }
  if (enters && !state().has_graphs.exchange(true)) {
    if (const auto lock = lock_meter()) state().meter->prepare_for_graphs();
  }
  if (name.starts_with("cuStreamEndCapture") && !enters && state().captures > 0) --state().captures;
  if (!name.starts_with("cuStreamBeginCapture")) return;
  // Other threads' launches go unseen meanwhile.
  state().missed_work = true;
  if (enters) ++state().captures;
  if (!enters && *static_cast<const CUresult*>(call.functionReturnValue) != CUDA_SUCCESS)
    --state().captures;
}

void dispatch(Session& session, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
              const void* data) {
  switch (domain) {
    case SANITIZER_CB_DOMAIN_LAUNCH:
      return on_launch(session, id, *static_cast<const Sanitizer_LaunchData*>(data));
    case SANITIZER_CB_DOMAIN_GRAPHS:
      return on_graph(session, id, data);
    case SANITIZER_CB_DOMAIN_RESOURCE:
      return on_resource(session, id, data);
    case SANITIZER_CB_DOMAIN_MEMCPY: {
      const auto& copy = *static_cast<const Sanitizer_MemcpyData*>(data);
      if (open_work == Open::nothing) on_transfer(transfer_of(copy), copy.hApiStream);
      return;
    }
    case SANITIZER_CB_DOMAIN_MEMSET: {
      const auto& fill = *static_cast<const Sanitizer_MemsetData*>(data);
      if (open_work == Open::nothing) on_transfer(transfer_of(fill), fill.hStream);
      return;
    }
    case SANITIZER_CB_DOMAIN_DRIVER_API:
      return on_call(*static_cast<const Sanitizer_CallbackData*>(data));
    default:
      return;
  }
}

void on_event(void*, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id, const void* data) {
  if (std::exchange(in_callback, true)) return;
  shielded([&](Session& session) {
    try {
      dispatch(session, domain, id, data);
    } catch (const sanitizer::Error& error) {
      // The map may now hold sectors that no later launch touched.
      session.lose("footprints-failed"_id, 1,
                   std::string("Measuring footprints stopped: ") + error.what() + ".");
      state().log.close(session);
    }
  });
  in_callback = false;
}

void subscribe() {
  Sanitizer_SubscriberHandle subscriber = nullptr;
  MEMROOF_SANITIZER(sanitizerSubscribe, &subscriber, on_event, nullptr);
  for (const auto domain :
       {SANITIZER_CB_DOMAIN_RESOURCE, SANITIZER_CB_DOMAIN_LAUNCH, SANITIZER_CB_DOMAIN_GRAPHS,
        SANITIZER_CB_DOMAIN_MEMCPY, SANITIZER_CB_DOMAIN_MEMSET})
    MEMROOF_SANITIZER(sanitizerEnableDomain, 1, subscriber, domain);
  for (const auto call :
       {SANITIZER_CBID_DRIVER_API_cuStreamBeginCapture,
        SANITIZER_CBID_DRIVER_API_cuStreamBeginCapture_ptsz,
        SANITIZER_CBID_DRIVER_API_cuStreamBeginCapture_v2,
        SANITIZER_CBID_DRIVER_API_cuStreamBeginCapture_v2_ptsz,
        SANITIZER_CBID_DRIVER_API_cuStreamBeginCaptureToGraph,
        SANITIZER_CBID_DRIVER_API_cuStreamBeginCaptureToGraph_ptsz,
        SANITIZER_CBID_DRIVER_API_cuStreamEndCapture,
        SANITIZER_CBID_DRIVER_API_cuStreamEndCapture_ptsz, SANITIZER_CBID_DRIVER_API_cuGraphCreate,
        SANITIZER_CBID_DRIVER_API_cuLaunchKernel, SANITIZER_CBID_DRIVER_API_cuLaunchKernel_ptsz,
        SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx, SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx_ptsz,
        SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel,
        SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel_ptsz})
    MEMROOF_SANITIZER(sanitizerEnableCallback, 1, subscriber, SANITIZER_CB_DOMAIN_DRIVER_API, call);
}

}  // namespace

void start(Session& session) {
  session.collect_with([](Session&, Moment) {});
  try {
    sanitizer::load(session.settings().at(spool::setting::sanitizer));
    state().meter.emplace(session, state().modules, state().log);
    subscribe();
  } catch (const sanitizer::Error& error) {
    session.warn("footprints-failed"_id,
                 std::string("A process's footprints were not measured: ") + error.what() +
                     ". A profiler may be attached, or the library may not suit the driver.");
    return;
  }
  sites::start_learning(session);
  follow_progress(session);
  follow_tensors(on_tensor);
}

}  // namespace memroof::guest::footprint
