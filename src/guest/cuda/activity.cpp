#include "guest/cuda/activity.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <unordered_set>
#include <utility>
#include <vector>

#include "guest/cuda/activity_records.hpp"
#include "guest/cuda/api_calls.hpp"
#include "guest/cuda/buffer_sizer.hpp"
#include "guest/cuda/cupti_clock.hpp"
#include "guest/cuda/managed_memory.hpp"
#include "guest/cuda/other_tools.hpp"
#include "guest/cuda/used_gpus.hpp"
#include "spool/folder.hpp"

namespace memroof::guest {
namespace {

constexpr std::array kinds_beside_kernels{CUPTI_ACTIVITY_KIND_DEVICE, CUPTI_ACTIVITY_KIND_MEMCPY,
                                          CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

BufferSizer buffer_sizer;
// Work that has not ended by a window's end lies outside it, and so is no loss.
constexpr std::int64_t still_open = INT64_MAX;
std::atomic<std::int64_t> window_end_ns = still_open;
// Paging is traced before kernels are, and what came before them lies outside the window too.
std::atomic<std::int64_t> window_start_ns = 0;
std::atomic<bool> tracing = false;
std::atomic<bool> given_away = false;

// CUPTI gives each buffer to whoever registered last, so one may be another tool's, and not ours to
// free.
class LentBuffers {
 public:
  std::uint8_t* lend(std::size_t bytes) noexcept {
    auto* buffer = static_cast<std::uint8_t*>(std::malloc(bytes));
    try {
      const std::scoped_lock lock(mutex_);
      buffers_.insert(buffer);
      return buffer;
    } catch (const std::exception&) {
      std::free(buffer);
      return nullptr;
    }
  }

  void take_back(std::uint8_t* buffer) {
    const std::scoped_lock lock(mutex_);
    if (buffers_.erase(buffer) == 0) return;
    if (holds_) return held_.push_back(buffer);
    std::free(buffer);
  }

  // A forced flush may give back a buffer that a thread is still writing to. So those that come
  // back from now on are held, until the next such flush.
  void hold(bool holds) {
    const std::scoped_lock lock(mutex_);
    holds_ = holds;
    if (holds) std::ranges::for_each(std::exchange(held_, {}), std::free);
  }

 private:
  std::mutex mutex_;
  std::unordered_set<std::uint8_t*> buffers_;
  std::vector<std::uint8_t*> held_;
  bool holds_ = false;
};

LentBuffers& lent_buffers = *new LentBuffers;

void warn_of_other_tool(Session& session) {
  session.warn("tracer-displaced"_id,
               "Another profiler in the program, such as torch.profiler, has CUPTI's trace, so GPU "
               "work is missing from its start on. Turn it off, or give its trace to 'memroof "
               "analyze'.");
}

// The clock still gives a tool away where the system allows no hooks.
bool keeps_tracing(Session& session) {
  if (tracing && cupti_clock_was_replaced()) {
    tracing = false;
    given_away = true;
    forget_traced_calls();
    warn_of_other_tool(session);
  }
  return tracing;
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  const std::size_t bytes = buffer_sizer.next_bytes();
  *buffer = lent_buffers.lend(bytes);
  *size = *buffer != nullptr ? bytes : 0;
  *max_records = 0;  // as many as fit
}

void CUPTIAPI take_buffer_back(CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t,
                               std::size_t used_bytes) {
  buffer_sizer.note_finished(used_bytes);
  shielded([&](Session& session) {
    std::uint64_t unfinished = 0;
    CUpti_Activity* activity = nullptr;
    CUptiResult result = CUPTI_SUCCESS;
    while ((result = MEMROOF_CUPTI_FUNCTION(cuptiActivityGetNextRecord)(
                buffer, used_bytes, &activity)) == CUPTI_SUCCESS) {
      Fate fate{};
      session.record([&](spool::Buffer& out) {
        fate = copy_activity(*activity, {window_start_ns, window_end_ns}, out);
      });
      if (fate == Fate::untimed) ++unfinished;
      if (fate == Fate::late && activity->kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER)
        note_unwanted_paging();
    }
    if (window_end_ns != still_open) return;
    session.lose("work-untimed"_id, unfinished,
                 "Kernels or copies have no times, most often because the program ended without "
                 "waiting for them.");
    session.lose("records-unreadable"_id, result == CUPTI_ERROR_INVALID_KIND ? 1 : 0,
                 "Batches of CUPTI's records could be read only up to an incomplete one.");
  });
  lent_buffers.take_back(buffer);
}

void flush_while_running() {
  lent_buffers.hold(true);
  MEMROOF_CUPTI_FUNCTION(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  lent_buffers.hold(false);
}

void report_gpus_and_drops(Session& session) {
  report_used_gpus(session);
  std::size_t dropped = 0;
  MEMROOF_CUPTI_FUNCTION(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped);
  session.lose("records-dropped"_id, dropped, "CUPTI dropped trace records.");
}

}  // namespace

void start_tracing(Session& session) {
  if (given_away || !settle_cupti_clock()) {
    warn_of_other_tool(session);
    return;
  }
  const bool attaches = window_end_ns == still_open;
  window_start_ns = INT64_MAX;
  if (attaches) {
    MEMROOF_CUPTI_FUNCTION(cuptiSetThreadIdType)(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    Listener::subscribe_before_tracing(!session.settings().contains(spool::setting::no_sites));
  } else {
    flush_while_running();  // Calls since the last window belong to none.
    window_end_ns = still_open;
  }
  MEMROOF_CUPTI(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer_back);
  for (const auto kind : kinds_beside_kernels) MEMROOF_CUPTI(cuptiActivityEnable, kind);
  trace_managed_memory(session, attaches);
  set_kernel_tracing(true);
  window_start_ns = now_ns();
  start_tracing_calls(session);
  watch_for_other_tracers();
  tracing = true;
}

void collect_activity(Session& session, bool all) {
  if (!keeps_tracing(session)) return;
  buffer_sizer.start_period();
  const CUptiResult result =
      MEMROOF_CUPTI_FUNCTION(cuptiActivityFlushAll)(all ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  // Our callbacks are gone, as they are once another tool has finalised CUPTI.
  static bool said = false;
  if (result == CUPTI_ERROR_INVALID_OPERATION && !std::exchange(said, true)) {
    warn_of_other_tool(session);
  }
  report_gpus_and_drops(session);
}

// Calls stay traced. If that ended while a thread was in one, as it mostly is in a wait, all the
// thread's work in later windows would have the same correlation.
void stop_tracing(Session& session) {
  if (!keeps_tracing(session)) return;
  window_end_ns = now_ns();
  forget_traced_calls();
  // Once kernels are not traced, a graph's launches overwrite the times of its last traced one. So
  // tracing outlasts the window a little, and what has ended is fetched first.
  constexpr std::chrono::milliseconds settling(100);
  std::this_thread::sleep_for(settling);
  collect_activity(session, false);
  MEMROOF_CUPTI_FUNCTION(cuptiActivityDisable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  for (const auto kind : kinds_beside_kernels) MEMROOF_CUPTI_FUNCTION(cuptiActivityDisable)(kind);
  std::this_thread::sleep_for(settling);
  flush_while_running();
  report_gpus_and_drops(session);
  tracing = false;
}

void give_trace_away(Session& session) {
  session.between_writes([&] {
    const bool in_window = keeps_tracing(session);
    if (given_away.exchange(true)) return;
    stop_tracing_managed_memory();
    if (in_window) {
      stop_tracing(session);
      warn_of_other_tool(session);
    }
    // This comes last, so that the tool traces calls again before another thread's wait ends.
    stop_tracing_calls();
    flush_while_running();
  });
}

bool is_tracing() { return tracing; }

void set_kernel_tracing(bool enabled) {
  if (enabled) {
    MEMROOF_CUPTI(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  } else {
    MEMROOF_CUPTI(cuptiActivityDisable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  }
}

}  // namespace memroof::guest
