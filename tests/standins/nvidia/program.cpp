// Takes the steps of programs/steps.hpp on the stand-in, where a piece of work is a kernel.
// It adds:
//   init                      start CUDA
//   replay                    run the recording's kernels and copies
//   launch:NAME:BLOCKS[:GPU]
//   repeat:NAME:BLOCKS:N      a launch whose argument has it work N times
//   graph:N                   N launches of a graph, whose nodes are added in XLA's ranges
//   graphs-until:FILE         the same, until that file exists
//   synchronize-until:FILE    one call that lasts until then
//   await-untraced-paging     page, until that is no longer traced
//   manage:kept|freed         allocate managed memory
//   paging:NAME:BYTES         a launch that waits for managed memory
//   batch:COPIES:BYTES        copies that the driver makes as one
//   peer-copy:BYTES           from the first GPU to the second
//   cuda-profiler-start  cuda-profiler-stop
//   push:NAME  pop  tidy      NVTX ranges; `tidy` is an empty one
//   raise-in-driver:SIGNAL    while CUPTI's lock is held
//   profiler-start  profiler-stop  what torch.profiler does to CUPTI
//   tracer-start              a tool that keeps CUPTI's clock, and enables before it registers
//   lend-buffer               CUPTI holds a buffer of the program's, from an earlier profiler
//   finalize                  another tool detaches CUPTI

#include <cupti.h>
#include <nvtx3/nvToolsExt.h>

#include <array>
#include <filesystem>
#include <mutex>
#include <span>

#include "programs/steps.hpp"
#include "standins/nvidia/standin.hpp"

namespace memroof::standin {
namespace {

void start_cuda() {
  static std::once_flag started;
  std::call_once(started, [] { cuInit(0); });
}

int tick(int pieces) {
  start_cuda();
  for (int piece = 0; piece < pieces; ++piece) launch("tick", 1, 0);
  return pieces;
}

void replay(const Row&) {
  const auto rows = recorded_rows("activity.csv.gz");
  for (const Row& row : std::span(rows).subspan(1)) trace_row(row);
}

alignas(8) std::array<std::uint8_t, 1024> own_buffer;
std::atomic<int> profiled_kernels = 0;

void register_buffers() {
  cuptiActivityRegisterCallbacks(
      [](std::uint8_t** buffer, std::size_t* size, std::size_t*) {
        *buffer = own_buffer.data();
        *size = own_buffer.size();
      },
      [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) {
        const auto kind = reinterpret_cast<const CUpti_Activity*>(buffer)->kind;
        if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ++profiled_kernels;
      });
}

void start_profiler(const Row&) {
  CUpti_SubscriberHandle handle = nullptr;
  const auto ignore = [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {};
  if (cuptiSubscribe(&handle, ignore, nullptr) != CUPTI_SUCCESS) return;
  cuptiActivityRegisterTimestampCallback([] { return std::uint64_t{1'000'000'000'000}; });
  register_buffers();
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

void start_plain_tracer(const Row&) {
  cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  register_buffers();
}

void stop_profiler(const Row&) {
  const int early = profiled_kernels;
  cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  steps::print("the profiler saw " + std::to_string(profiled_kernels) + " kernels, " +
               std::to_string(early) + " before it asked");
}

void graph(const Row& words) {
  launch_graph(std::stoi(words[1]), [](const char* kernel) {
    nvtxRangePushA((std::string("Thunk:#name=jit(f),hlo_op=") + kernel + '#').c_str());
  });
  nvtxRangePop();
  nvtxRangePop();
}

void graphs_until(const Row& words) {
  while (!std::filesystem::exists(words[1])) launch_graph(100, [](const char*) {});
}

void synchronize_until(const Row& words) {
  wait_in_call([&] { steps::file_verbs().at("await")(words); });
}

void await_untraced_paging(const Row&) {
  while (traces_paging()) {
    launch_paging("outside", 4096);
    cuptiActivityFlushAll(0);  // as when a buffer is full
  }
}

steps::Verbs own_verbs() {
  return {{"init", [](const Row&) { start_cuda(); }},
          {"replay", replay},
          {"graph", graph},
          {"graphs-until", graphs_until},
          {"synchronize-until", synchronize_until},
          {"await-untraced-paging", await_untraced_paging},
          {"launch",
           [](const Row& w) { launch(w[1], std::stoi(w[2]), w.size() > 3 ? std::stoi(w[3]) : 0); }},
          {"repeat", [](const Row& w) { launch(w[1], std::stoi(w[2]), 0, std::stoi(w[3])); }},
          {"paging", [](const Row& w) { launch_paging(w[1], std::stoull(w[2])); }},
          {"manage", [](const Row& w) { allocate_managed(w[1] == "freed"); }},
          {"batch", [](const Row& w) { copy_batch(std::stoull(w[1]), std::stoull(w[2])); }},
          {"peer-copy", [](const Row& w) { copy_to_peer(std::stoull(w[1])); }},
          {"cuda-profiler-start", [](const Row&) { call_profiler(true); }},
          {"cuda-profiler-stop", [](const Row&) { call_profiler(false); }},
          {"push", [](const Row& w) { nvtxRangePushA(w[1].c_str()); }},
          {"pop", [](const Row&) { nvtxRangePop(); }},
          {"tidy", [](const Row&) { nvtxRangeEnd(nvtxRangeStartA("tidy")); }},
          {"raise-in-driver", [](const Row& w) { raise_under_lock(std::stoi(w[1])); }},
          {"profiler-start", start_profiler},
          {"tracer-start", start_plain_tracer},
          {"profiler-stop", stop_profiler},
          {"lend-buffer", [](const Row&) { hold_buffer(own_buffer.data()); }},
          {"finalize", [](const Row&) { cuptiFinalize(); }}};
}

}  // namespace
}  // namespace memroof::standin

// NOLINTNEXTLINE(bugprone-exception-escape): a mistyped step should end the test
int main(int argc, char** argv) {
  memroof::steps::run(argc, argv, memroof::standin::tick, memroof::standin::own_verbs());
}
