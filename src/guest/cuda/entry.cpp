#include "cupti/api.hpp"
#include "guest/cuda/activity.hpp"
#include "guest/cuda/api_calls.hpp"
#include "guest/cuda/call_sites.hpp"
#include "guest/cuda/exact.hpp"
#include "guest/cuda/footprint/callbacks.hpp"
#include "guest/cuda/profiler_windows.hpp"
#include "guest/runtime/attach.hpp"
#include "guest/runtime/session.hpp"
#include "guest/sites/learner.hpp"
#include "spool/folder.hpp"

namespace memroof::guest {
namespace {

// The session for which CUPTI traces. It is not a flag, which would carry over to a forked child.
const Session* traced_session = nullptr;

// Two copies of CUPTI cannot both attach to the driver, so the program's own copy comes first.
std::string cupti_library(const Session& session) {
  const std::string own = cupti::path_in_process();
  return own.empty() ? session.settings().at(spool::setting::cupti) : own;
}

void attach(Session& session) {
  const std::string library = cupti_library(session);
  try {
    cupti::load(library);
    cupti::require_known_records();
    start_tracing(session);
    traced_session = &session;
    if (is_tracing()) start_learning_sites(session);
  } catch (const cupti::Error& error) {
    session.warn(
        "tracer-unavailable"_id,
        "A process was not traced: " + std::string(error.what()) + " (" + library + ")." +
            (error.result() == CUPTI_ERROR_NOT_COMPATIBLE
                 ? ""
                 : " Another profiler may be attached, or that CUPTI may not suit the driver."));
  }
}

void follow_session(Session& session, Moment moment) {
  if (moment == Moment::start) attach(session);
  if (moment == Moment::start || traced_session != &session) return;
  if (moment != Moment::periodic || !is_tracing()) sites::stop_learning(session);
  if (moment == Moment::window_closed) {
    traced_session = nullptr;
    stop_tracing(session);
  } else {
    collect_activity(session, moment == Moment::exit);
    sites::learn_again_if_due(session);
  }
}

void start(Session& session) {
#ifdef MEMROOF_HAS_SANITIZER
  // The Sanitizer library cannot share a process with CUPTI.
  if (session.settings().contains(spool::setting::sanitizer)) return footprint::start(session);
#endif
  if (session.settings().contains(spool::setting::api_calls)) trace_launch_calls(session);
  session.collect_with(follow_session);
  if (session.settings().contains(spool::setting::profiler_windows)) {
    cupti::load(cupti_library(session));
    follow_profiler_calls();
  }
  const bool counts = session.settings().at(spool::setting::mode) == "exact";
  if (counts && traced_session == &session && is_tracing()) start_counting(session);
}

}  // namespace
}  // namespace memroof::guest

// The CUDA driver calls this from cuInit, in each process that has CUDA_INJECTION64_PATH set.
// NOLINTNEXTLINE(readability-identifier-naming): the name is the driver's
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  namespace guest = memroof::guest;
  guest::shielded(guest::start);
  return 1;
}

void memroof_attach(const char* control_folder, const char* cupti) {
  namespace guest = memroof::guest;
  guest::Session::attach(control_folder, {{memroof::spool::setting::cupti, cupti}});
  guest::shielded(guest::start);
}

bool memroof_is_recording() {
  const auto* session = memroof::guest::Session::current();
  return session != nullptr && session->recording();
}
