#include "guest/cuda/api_calls.hpp"

#include <array>

namespace memroof::guest {
namespace {

// The loaded CUPTI may be newer than our headers, and so know more calls.
constexpr CUpti_CallbackId callback_id_limit = 2048;
using CallNames = std::array<std::string_view, callback_id_limit>;  // CUPTI's own, lasting texts

CallNames runtime_names;
CallNames driver_names;

// These name a session so that they do not carry over to a forked child, which must not call CUPTI.
std::atomic<const Session*> tracing_calls = nullptr;
std::atomic<const Session*> wants_launch_calls = nullptr;

bool has_part(std::string_view name, std::string_view part) { return name.find(part) != name.npos; }

bool launches_kernel(std::string_view name) {
  return has_part(name, "Launch") && !has_part(name, "Graph");
}

bool is_always_traced(std::string_view name) {
  return has_part(name, "GraphLaunch") || has_part(name, "Memcpy") || has_part(name, "Memset") ||
         has_part(name, "Synchronize") || has_part(name, "ProfilerStart") ||
         has_part(name, "ProfilerStop") || has_part(name, "GraphUpload");
}

void learn_names(CUpti_CallbackDomain domain, CallNames& names) {
  for (CUpti_CallbackId id = 1; id < callback_id_limit; ++id) {
    const char* text = nullptr;
    if (MEMROOF_CUPTI_FUNCTION(cuptiGetCallbackName)(domain, id, &text) != CUPTI_SUCCESS) continue;
    const std::string_view name = text != nullptr ? text : "";
    // Suffixes such as _v7000 and _ptsz are not in the programmer's source.
    if (launches_kernel(name) || is_always_traced(name)) names[id] = name.substr(0, name.find('_'));
  }
}

void switch_calls(bool (*wanted)(std::string_view), bool on) {
  try {
    for (CUpti_CallbackId id = 1; id < callback_id_limit; ++id) {
      if (wanted(runtime_names[id])) MEMROOF_CUPTI_FUNCTION(cuptiActivityEnableRuntimeApi)(id, on);
      if (wanted(driver_names[id])) MEMROOF_CUPTI_FUNCTION(cuptiActivityEnableDriverApi)(id, on);
    }
  } catch (const cupti::Error&) {  // an older CUPTI traces all calls or none
    for (const auto kind : {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER}) {
      on ? MEMROOF_CUPTI(cuptiActivityEnable, kind) : MEMROOF_CUPTI(cuptiActivityDisable, kind);
    }
  }
}

void enable_calls(bool (*wanted)(std::string_view)) { switch_calls(wanted, true); }

}  // namespace

void start_tracing_calls(const Session& session) {
  learn_names(CUPTI_CB_DOMAIN_RUNTIME_API, runtime_names);
  learn_names(CUPTI_CB_DOMAIN_DRIVER_API, driver_names);
  enable_calls(is_always_traced);
  tracing_calls = &session;
  if (wants_launch_calls == &session) enable_calls(launches_kernel);
}

void forget_traced_calls() { tracing_calls = nullptr; }

void stop_tracing_calls() {
  forget_traced_calls();
  switch_calls([](std::string_view name) { return !name.empty(); }, false);
}

void trace_launch_calls(const Session& session) {
  const bool first_request = wants_launch_calls.exchange(&session) != &session;
  if (first_request && tracing_calls == &session) enable_calls(launches_kernel);
}

std::string_view call_name(const CUpti_ActivityAPI& call) {
  const CallNames& names = call.kind == CUPTI_ACTIVITY_KIND_RUNTIME ? runtime_names : driver_names;
  return call.cbid < names.size() ? names[call.cbid] : "";
}

}  // namespace memroof::guest
