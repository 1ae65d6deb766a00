// This folder learns the sites of a HIP program, which rocprofv3 traces. It is preloaded, and
// stands between the program and those of HIP's functions that issue work. A call that it observes
// runs inside a ROCTx range, whose name ties rocprofv3's record of the call to our observation.

#include <dlfcn.h>

#include <mutex>
#include <string>

#include "guest/hip/runtime.hpp"
#include "guest/runtime/per_process.hpp"
#include "guest/sites/learner.hpp"
#include "spool/stack.hpp"

namespace memroof::guest::hip {
namespace {

struct Calls {
  std::once_flag started;
  std::atomic<std::uint64_t> count = 0;
};

// rocprofv3 preloads the library that has these.
struct Ranges {
  int (*push)(const char*) = reinterpret_cast<int (*)(const char*)>(dlsym(RTLD_DEFAULT,
                                                                          "roctxRangePushA"));
  int (*pop)() = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "roctxRangePop"));
};

void follow_schedule(Session& session, Moment moment) {
  if (moment == Moment::start) sites::start_learning(session);
  if (moment == Moment::periodic) sites::learn_again_if_due(session);
  if (moment == Moment::exit) sites::stop_learning(session);
}

// Returns the name of the call's range, or nothing if it is not observed.
std::string note_call(Session& session, const void* kernel, const void* stream) {
  auto& calls = per_process<Calls>();
  std::call_once(calls.started, [&] { session.collect_with(follow_schedule); });
  const auto kernel_key = reinterpret_cast<std::uintptr_t>(kernel);
  spool::Observation observation{};
  if (sites::is_learning())
    observation = sites::observe(session, {std::to_string(kernel_key), kernel != nullptr});
  observation.correlation = ++calls.count;
  session.record([&](spool::Buffer& out) {
    if (observation.spell != 0) out.add(observation);
    if (kernel == nullptr) return;
    sites::notice(static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(stream)),
                  observation.correlation, kernel_key, observation.spell);
  });
  return observation.spell == 0 ? ""
                                : spool::observed_range + std::to_string(observation.correlation);
}

struct Call {
  const char* name;
  const void* caller;
  const void* kernel;  // null for a copy or a fill
  const void* stream;
};

template <typename... Arguments>
int forward(const Call& call, Arguments... arguments) {
  constexpr int not_initialized = 3;  // HIP's own code for it
  auto* function =
      reinterpret_cast<int (*)(Arguments...)>(runtime_function(call.name, call.caller));
  if (function == nullptr) return not_initialized;
  static const Ranges ranges;
  std::string range;
  if (ranges.push != nullptr && ranges.pop != nullptr)
    shielded([&](Session& session) { range = note_call(session, call.kernel, call.stream); });
  if (range.empty()) return function(arguments...);
  ranges.push(range.c_str());
  const int status = function(arguments...);
  ranges.pop();
  return status;
}

}  // namespace

struct Dim3 {
  std::uint32_t x, y, z;
};

#define MEMROOF_CALL(kernel, stream) \
  Call { __func__, __builtin_return_address(0), kernel, stream }

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

int hipLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments,
                    std::size_t lds_bytes, void* stream) {
  return forward(MEMROOF_CALL(kernel, stream), kernel, grid, block, arguments, lds_bytes, stream);
}

int hipModuleLaunchKernel(void* kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z, unsigned lds_bytes,
                          void* stream, void** arguments, void** extra) {
  return forward(MEMROOF_CALL(kernel, stream), kernel, grid_x, grid_y, grid_z, block_x, block_y,
                 block_z, lds_bytes, stream, arguments, extra);
}

// AMD's libraries of products launch through this one.
int hipExtModuleLaunchKernel(void* kernel, unsigned items_x, unsigned items_y, unsigned items_z,
                             unsigned block_x, unsigned block_y, unsigned block_z,
                             std::size_t lds_bytes, void* stream, void** arguments, void** extra,
                             void* start_event, void* stop_event, unsigned flags) {
  return forward(MEMROOF_CALL(kernel, stream), kernel, items_x, items_y, items_z, block_x, block_y,
                 block_z, lds_bytes, stream, arguments, extra, start_event, stop_event, flags);
}

int hipMemcpyAsync(void* to, const void* from, std::size_t bytes, int kind, void* stream) {
  return forward(MEMROOF_CALL(nullptr, stream), to, from, bytes, kind, stream);
}

int hipMemcpyWithStream(void* to, const void* from, std::size_t bytes, int kind, void* stream) {
  return forward(MEMROOF_CALL(nullptr, stream), to, from, bytes, kind, stream);
}

int hipMemsetAsync(void* to, int value, std::size_t bytes, void* stream) {
  return forward(MEMROOF_CALL(nullptr, stream), to, value, bytes, stream);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

}  // namespace memroof::guest::hip
