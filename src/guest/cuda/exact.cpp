#include "guest/cuda/exact.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <sstream>
#include <utility>

#include "guest/cuda/activity.hpp"
#include "guest/cuda/launch_call.hpp"
#include "guest/cuda/other_tools.hpp"
#include "guest/cuda/range_profiler.hpp"
#include "spool/folder.hpp"
#include "vocabulary/collective.hpp"

namespace memroof::guest {
namespace {

class LaunchCounter {
 public:
  explicit LaunchCounter(const spool::Settings& settings) : picker_(settings) {}

  void before_launch(Session& session, const LaunchCall& call);
  void after_launch(Session& session);

 private:
  struct Counting {
    LaunchCall call;
    RangeProfiler* profiler;
    std::int64_t start_ns;
    std::unique_lock<std::mutex> turn;
  };

  RangeProfiler* profiler_for(Session& session, const LaunchCall& call);
  void give_up_on(Session& session, std::uint32_t device, const cupti::Error& error);

  // Held from a counted launch's start to its end, which keeps other threads' launches out.
  std::mutex turn_mutex_;
  LaunchPicker picker_;
  SizeSignatures signatures_;
  std::map<std::uint32_t, std::unique_ptr<RangeProfiler>> profilers_;  // null where refused
  static thread_local inline Counting* counting = nullptr;
};

void LaunchCounter::before_launch(Session& session, const LaunchCall& call) {
  std::unique_lock turn(turn_mutex_);
  // A replayed kernel that waits for another GPU or process would wait for ever.
  if (names_a_collective(call.identity().mangled_name) || call.is_captured() ||
      !picker_.pick(call.identity(), [&] { return signatures_.of(call.arguments()); })) {
    return;
  }
  try {
    RangeProfiler* profiler = profiler_for(session, call);
    if (profiler == nullptr) return;
    call.wait_for_device();
    // Tracing adds instructions to a kernel, which would be counted as its own.
    set_kernel_tracing(false);
    const std::int64_t start_ns = now_ns();
    profiler->begin(call.context());
    counting = new Counting{call, profiler, start_ns, std::move(turn)};
  } catch (const cupti::Error& error) {
    give_up_on(session, call.identity().device, error);
  }
}

void LaunchCounter::after_launch(Session& session) {
  const std::unique_ptr<Counting> counted(std::exchange(counting, nullptr));
  if (!counted) return;
  const auto& identity = counted->call.identity();
  spool::CountedLaunch launch{counted->call.record()};
  std::span<const double> counts;
  double duration_ns = 0;
  try {
    counts = counted->profiler->end();
    const auto& names = counted->profiler->counters().names();
    const auto duration = std::ranges::find(names, spool::duration_counter) - names.begin();
    if (duration < std::ssize(counts)) duration_ns = counts[duration];
    set_kernel_tracing(true);
  } catch (const cupti::Error& error) {
    counts = {};
    give_up_on(session, identity.device, error);
  }
  picker_.note_counted(duration_ns);
  launch.kernel.start_ns = counted->start_ns;
  launch.kernel.end_ns = now_ns();
  session.record([&](spool::Buffer& out) {
    launch.kernel.name = out.name(identity.mangled_name);
    out.add(launch, spool::numbers(counts));
  });
}

RangeProfiler* LaunchCounter::profiler_for(Session& session, const LaunchCall& call) {
  const std::uint32_t device = call.identity().device;
  const auto [entry, is_new] = profilers_.try_emplace(device);
  if (!is_new) return entry->second.get();
  const auto plan = session.settings().find(spool::setting::exact_counters_for + call.arch());
  if (plan == session.settings().end()) return nullptr;  // the launcher has said why

  std::istringstream words(plan->second);
  const std::vector<std::string> wanted{std::istream_iterator<std::string>(words), {}};
  entry->second = std::make_unique<RangeProfiler>(call.context(), device, wanted);
  auto& counters = entry->second->counters();
  const std::string passes = std::to_string(counters.passes());
  session.record([&](spool::Buffer& out) {
    out.add(spool::CounterNames{device}, spool::texts(counters.names()));
    out.add(spool::Setting{}, spool::texts({spool::setting::exact_passes, passes}));
  });
  return entry->second.get();
}

void LaunchCounter::give_up_on(Session& session, std::uint32_t device, const cupti::Error& error) {
  profilers_[device].reset();
  session.warn("counters-unavailable"_id, "Counting stopped on GPU " + std::to_string(device) +
                                              ": " + cupti::explain_refusal(error));
  set_kernel_tracing(true);
}

LaunchCounter* launch_counter = nullptr;

void on_launch(Session& session, CUpti_CallbackDomain, CUpti_CallbackId callback,
               const void* callback_data) {
  const auto& data = *static_cast<const CUpti_CallbackData*>(callback_data);
  if (data.callbackSite == CUPTI_API_EXIT) {
    launch_counter->after_launch(session);
  } else if (data.context != nullptr && is_tracing()) {
    launch_counter->before_launch(session, LaunchCall(callback, data));
  }
}

}  // namespace

void start_counting(Session& session) {
  try {
    if (launch_counter == nullptr) launch_counter = new LaunchCounter(session.settings());
    static Listener listener(
        on_launch, [](Session& ours) { warn_of_lost_callbacks(ours, "no launch was counted"); });
    listener.subscribe();
    for (const auto call : launch_callbacks) listener.listen(CUPTI_CB_DOMAIN_DRIVER_API, call);
  } catch (const cupti::Error& error) {
    session.warn("counters-unavailable"_id,
                 "No launch was counted: " + cupti::explain_refusal(error));
  }
}

}  // namespace memroof::guest
