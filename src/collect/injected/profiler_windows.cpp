#include "collect/injected/profiler_windows.hpp"

#include "collect/cupti/api.hpp"
#include "collect/injected/session.hpp"

namespace memroof::collect::injected {
namespace {

void CUPTIAPI on_profiler_call(void*, CUpti_CallbackDomain, CUpti_CallbackId callback,
                               const void* callback_data) {
  shielded([&](Session& session) {
    const auto& call = *static_cast<const CUpti_CallbackData*>(callback_data);
    if (call.callbackSite != CUPTI_API_EXIT) return;
    const bool starts = callback == CUPTI_DRIVER_TRACE_CBID_cuProfilerStart;
    // The window's own records would miss a call that begins before it or ends after it.
    const auto record_call = [&] {
      session.record([&](spool::Buffer& out) {
        out.add(spool::ApiCall{now_ns(), now_ns(), out.name(call.functionName), this_thread_id(),
                               call.correlationId});
      });
    };
    if (!starts) record_call();
    session.ask_for_window(starts);
    if (starts) record_call();
  });
}

}  // namespace

void follow_profiler_calls() {
  CUpti_SubscriberHandle subscriber = nullptr;
  MEMROOF_CUPTI(cuptiSubscribe, &subscriber, on_profiler_call, nullptr);
  for (const auto callback :
       {CUPTI_DRIVER_TRACE_CBID_cuProfilerStart, CUPTI_DRIVER_TRACE_CBID_cuProfilerStop}) {
    MEMROOF_CUPTI(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, callback);
  }
}

}  // namespace memroof::collect::injected
