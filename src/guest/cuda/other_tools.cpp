#include "guest/cuda/other_tools.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include "guest/cuda/activity.hpp"
#include "guest/cuda/entry_hook.hpp"

namespace memroof::guest {
namespace {

std::atomic<pid_t> hooking_process = 0;  // A forked child has the hooks, and must not call CUPTI.
std::atomic<CUpti_SubscriberHandle> subscription = nullptr;
const char* ends_with_subscription = "";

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

void give_subscription_away(Session& session) {
  auto* const handle = subscription.exchange(nullptr);
  if (handle == nullptr) return;
  session.warn("callbacks-displaced"_id,
               std::string("Another profiler in the program asked for CUPTI's callbacks, so from "
                           "then on ") +
                   ends_with_subscription + ". Turn it off.");
  MEMROOF_CUPTI(cuptiUnsubscribe, handle);
}

}  // namespace

void watch_for_other_tracers() {
  MEMROOF_WATCH(cuptiActivityRegisterCallbacks, give_trace_away);
  MEMROOF_WATCH(cuptiActivityRegisterTimestampCallback, give_trace_away);
  MEMROOF_WATCH(cuptiActivityEnable, give_trace_away);
}

void subscribe(CUpti_CallbackFunc callback, void* data, std::span<const CUpti_CallbackId> calls,
               const char* ends) {
  CUpti_SubscriberHandle handle = nullptr;
  MEMROOF_CUPTI(cuptiSubscribe, &handle, callback, data);
  ends_with_subscription = ends;
  subscription = handle;
  MEMROOF_WATCH(cuptiSubscribe, give_subscription_away);
#if CUPTI_API_VERSION >= 130000
  MEMROOF_WATCH(cuptiSubscribe_v2, give_subscription_away);
#endif
  for (const auto call : calls) {
    MEMROOF_CUPTI(cuptiEnableCallback, 1, handle, CUPTI_CB_DOMAIN_DRIVER_API, call);
  }
}

}  // namespace memroof::guest
