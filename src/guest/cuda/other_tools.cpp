#include "guest/cuda/other_tools.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include "guest/cuda/activity.hpp"
#include "guest/cuda/entry_hook.hpp"

namespace memroof::guest {
namespace {

std::atomic<pid_t> hooking_process = 0;  // A forked child has the hooks, and must not call CUPTI.
std::atomic<CUpti_SubscriberHandle> subscription = nullptr;
std::atomic<bool> subscription_given_away = false;

// If a callback is disabled between a call's entry and its exit, CUPTI gives all later calls of
// that thread the same correlation. That spoils our trace, and torch.profiler throws on it.
class OpenCalls {
 public:
  void note(CUpti_ApiCallbackSite site) {
    // A callback that was enabled during a call brings only the exit.
    thread_local bool in_call = false;
    const bool enters = site == CUPTI_API_ENTER;
    if (std::exchange(in_call, enters) != enters) open_ += enters ? 1 : -1;
    if (last_thread_.exchange(&in_call) != &in_call) in_a_row_ = 0;
    ++in_a_row_;
  }
  [[nodiscard]] bool none() const { return open_ == 0; }
  // Another thread that has been calling lately may be just about to enter.
  [[nodiscard]] bool none_soon() const { return none() && in_a_row_ >= 32; }

 private:
  std::atomic<int> open_ = 0;
  std::atomic<const void*> last_thread_ = nullptr;
  std::atomic<std::uint64_t> in_a_row_ = 0;
};

constinit OpenCalls open_calls;
std::atomic<bool> has_unwanted = false;
std::mutex enabling;  // guards the next, and keeps CUPTI in step with it
auto& enabled = *new std::set<std::pair<CUpti_CallbackDomain, CUpti_CallbackId>>;

const void* library_at(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fbase : nullptr;
}

// One hooked function of CUPTI's. `Tag` tells apart two that have the same type.
template <typename Tag, typename Function>
class Watch;

template <typename Tag, typename... Arguments>
class Watch<Tag, CUptiResult(Arguments...)> {
 public:
  static void start(const char* name, void (*reaction)(Session&)) {
    if (function != nullptr) return;
    try {
      function = cupti::symbol(name);
    } catch (const cupti::Error&) {
      return;  // No tool can call what this version lacks.
    }
    give_way = reaction;
    hooking_process = getpid();
    place();
  }

 private:
  static void place() { hook.place(function, reinterpret_cast<void*>(&entered)); }

  static CUptiResult entered(Arguments... arguments) {
    const void* caller = library_at(__builtin_return_address(0));
    const bool by_another_tool =
        caller != library_at(&hooking_process) && caller != library_at(function);
    hook.lift();
    if (by_another_tool && hooking_process == getpid()) shielded(give_way);
    const auto result = reinterpret_cast<CUptiResult (*)(Arguments...)>(function)(arguments...);
    if (!by_another_tool) place();
    return result;
  }

  static inline void* function = nullptr;
  static inline void (*give_way)(Session&) = nullptr;
  static inline EntryHook hook;
};

#define MEMROOF_WATCH(name, reaction) \
  Watch<struct name##_tag, decltype(name)>::start(#name, reaction)

}  // namespace

void watch_for_other_tracers() {
  MEMROOF_WATCH(cuptiActivityRegisterCallbacks, give_trace_away);
  MEMROOF_WATCH(cuptiActivityRegisterTimestampCallback, give_trace_away);
  MEMROOF_WATCH(cuptiActivityEnable, give_trace_away);
}

void Listener::keep_subscription(CUpti_SubscriberHandle handle) {
  subscription = handle;
  MEMROOF_WATCH(cuptiSubscribe, give_subscription_away);
#if CUPTI_API_VERSION >= 130000
  MEMROOF_WATCH(cuptiSubscribe_v2, give_subscription_away);
#endif
}

void Listener::subscribe_before_tracing(bool for_a_listener) {
  if (subscription != nullptr || subscription_given_away) return;
  CUpti_SubscriberHandle handle = nullptr;
  // It is refused if another tool has subscribed, which does as well.
  if (MEMROOF_CUPTI_FUNCTION(cuptiSubscribe)(&handle, dispatch, nullptr) != CUPTI_SUCCESS) return;
  if (for_a_listener) return keep_subscription(handle);
  MEMROOF_CUPTI(cuptiUnsubscribe, handle);
}

void Listener::subscribe() {
  if (subscription_given_away)
    throw cupti::Error(CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED,
                       "another tool has CUPTI's callbacks");
  if (subscription == nullptr) {
    CUpti_SubscriberHandle handle = nullptr;
    MEMROOF_CUPTI(cuptiSubscribe, &handle, dispatch, nullptr);
    keep_subscription(handle);
  }
  if (std::exchange(listed_, true)) return;
  next_ = first;
  first = this;
}

void Listener::listen(CUpti_CallbackDomain domain, CUpti_CallbackId id, bool wanted) {
  const std::scoped_lock lock(enabling);
  if (wants(domain, id).exchange(wanted) && !wanted) has_unwanted = true;
  // An older CUPTI refuses the calls that it does not know.
  if (auto* const handle = subscription.load();
      handle && wanted && enabled.emplace(domain, id).second)
    MEMROOF_CUPTI_FUNCTION(cuptiEnableCallback)(1, handle, domain, id);
}

void Listener::disable_unwanted() {
  const std::unique_lock lock(enabling, std::try_to_lock);
  auto* const handle = subscription.load();
  if (!lock || handle == nullptr) return;
  has_unwanted = false;
  std::erase_if(enabled, [&](const auto& callback) {
    const auto [domain, id] = callback;
    for (Listener* each = first; each != nullptr; each = each->next_) {
      if (each->wants(domain, id)) return false;
    }
    MEMROOF_CUPTI_FUNCTION(cuptiEnableCallback)(0, handle, domain, id);
    return true;
  });
}

void Listener::dispatch(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void* data) {
  const bool is_call = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (is_call) open_calls.note(static_cast<const CUpti_CallbackData*>(data)->callbackSite);
  for (Listener* each = first; each != nullptr && id < id_limit; each = each->next_) {
    if (each->wants(domain, id))
      shielded([&](Session& session) { each->callback_(session, domain, id, data); });
  }
  if (is_call && has_unwanted && open_calls.none_soon()) disable_unwanted();
}

void Listener::give_subscription_away(Session& session) {
  auto* const handle = subscription.exchange(nullptr);
  if (handle == nullptr) return;
  subscription_given_away = true;
  for (Listener* each = first; each != nullptr; each = each->next_) each->displaced_(session);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
  while (!open_calls.none() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::yield();
  MEMROOF_CUPTI(cuptiUnsubscribe, handle);
}

void warn_of_lost_callbacks(Session& session, const std::string& ends) {
  session.warn("callbacks-displaced"_id,
               "Another profiler in the program asked for CUPTI's callbacks, so from then on " +
                   ends + ". Turn it off.");
}

}  // namespace memroof::guest
