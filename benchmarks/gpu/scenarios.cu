// Programs of known traffic for the recorder's checks. Usage: scenarios NAME [SECONDS]
// For the fault cases, `scenarios steps STEP...` does what tests/programs/steps.hpp describes.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include "../../tests/programs/steps.hpp"

#define CHECK(call)                                                     \
  if (const cudaError_t error = (call)) {                               \
    std::fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error)); \
    std::exit(1);                                                       \
  }

constexpr size_t mib = size_t{1} << 20;
constexpr unsigned block_threads = 256;

__device__ size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

__device__ void read_one(const uint4* in, unsigned* sink) {
  const uint4 value = in[thread_index()];
  if ((value.x ^ value.y ^ value.z ^ value.w) == 0x12345678) *sink = 1;
}

extern "C" __global__ void randomize(unsigned* out) {
  out[thread_index()] = static_cast<unsigned>(thread_index() * 2654435761U) | 1;
}
extern "C" __global__ void read_sized(const uint4* in, unsigned* sink) { read_one(in, sink); }
extern "C" __global__ void read_left(const uint4* in, unsigned* sink) { read_one(in, sink); }
extern "C" __global__ void copy_right(const uint4* in, uint4* out) {
  out[thread_index()] = in[thread_index()];
}
extern "C" __global__ void increment(unsigned* values) { ++values[thread_index()]; }
extern "C" __global__ void tick(int* count) { ++*count; }
extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

namespace {

unsigned blocks_for(size_t bytes) { return bytes / sizeof(uint4) / block_threads; }

struct Buffers {
  uint4* a = filled(1024 * mib);
  uint4* b = filled(1024 * mib);
  uint4* c = filled(1024 * mib);
  unsigned* sink = reinterpret_cast<unsigned*>(filled(mib));

  static uint4* filled(size_t bytes) {
    unsigned* words = nullptr;
    CHECK(cudaMalloc(&words, bytes));
    randomize<<<bytes / sizeof(unsigned) / block_threads, block_threads>>>(words);
    CHECK(cudaDeviceSynchronize());
    return reinterpret_cast<uint4*>(words);
  }
};

// 200 ranges named "step", in each of which one kernel reads 256 MiB and then 1 GiB.
void shapes(const Buffers& memory) {
  for (int step = 0; step < 200; ++step) {
    nvtxRangePushA("step");
    read_sized<<<blocks_for(256 * mib), block_threads>>>(memory.a, memory.sink);
    read_sized<<<blocks_for(1024 * mib), block_threads>>>(memory.b, memory.sink);
    nvtxRangePop();
  }
}

// On one stream a kernel reads 1 GiB 200 times; on another, one copies 256 MiB 200 times.
void streams(const Buffers& memory) {
  cudaStream_t left = nullptr;
  cudaStream_t right = nullptr;
  CHECK(cudaStreamCreate(&left));
  CHECK(cudaStreamCreate(&right));
  for (int round = 0; round < 200; ++round) {
    read_left<<<blocks_for(1024 * mib), block_threads, 0, left>>>(memory.a, memory.sink);
    copy_right<<<blocks_for(256 * mib), block_threads, 0, right>>>(memory.b, memory.c);
  }
}

// Adds 1 to a value ten times in place and prints it, which shows a replay that is not undone.
void accumulate(const Buffers& memory) {
  CHECK(cudaMemset(memory.a, 0, 64 * mib));
  auto* values = reinterpret_cast<unsigned*>(memory.a);
  for (int round = 0; round < 10; ++round) {
    if (round == 6) nvtxRangePushA("late");
    increment<<<64 * mib / sizeof(unsigned) / block_threads, block_threads>>>(values);
  }
  nvtxRangePop();
  unsigned first = 0;
  CHECK(cudaMemcpy(&first, values, sizeof first, cudaMemcpyDeviceToHost));
  std::printf("%u\n", first);
}

// Keeps two rounds in flight for `seconds`, and prints the number of each as it ends.
template <typename Round>
void keep_busy(double seconds, Round round) {
  cudaEvent_t done[2];
  for (auto& event : done) CHECK(cudaEventCreate(&event));
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  for (int count = 0; std::chrono::steady_clock::now() < end; ++count) {
    round();
    CHECK(cudaEventRecord(done[count % 2]));
    if (count == 0) continue;
    CHECK(cudaEventSynchronize(done[(count - 1) % 2]));
    std::printf("%d\n", count);
    std::fflush(stdout);
  }
}

// A step of 200 tiny launches, whose pace the host sets. Prints the time of day at which each ended
// and its microseconds.
void serve(double seconds) {
  using Seconds = std::chrono::duration<double>;
  const auto now = [] {
    return Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
  };
  for (double start = now(), last = start + seconds; start < last; start = now()) {
    for (int launch = 0; launch < 200; ++launch) spin<<<1, 1>>>(0);
    CHECK(cudaDeviceSynchronize());
    const double end = now();
    std::printf("%.4f %.1f\n", end, (end - start) * 1e6);
  }
}

// In each step the host checks 2 MiB of managed memory, and a kernel then adds 1 to all of it.
// Without the pauses, the driver would pin some pages against thrashing. It prints its pid.
void page(double seconds) {
  constexpr size_t count = 2 * mib / sizeof(unsigned);
  constexpr std::chrono::milliseconds pause(1);
  unsigned* values = nullptr;
  CHECK(cudaMallocManaged(&values, 2 * mib));
  std::fill_n(values, count, 0);
  std::printf("%d\n", getpid());
  std::fflush(stdout);
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  for (unsigned steps = 0; std::chrono::steady_clock::now() < end; ++steps) {
    for (size_t at = 0; at < count; at += 1024) {
      if (values[at] != steps) std::abort();
    }
    std::this_thread::sleep_for(pause);
    increment<<<count / block_threads, block_threads>>>(values);
    CHECK(cudaDeviceSynchronize());
    std::this_thread::sleep_for(pause);
  }
}

// The launcher is asked for a window while a graph is being captured, which an allocation can
// spoil.
void capture(double seconds) {
  int* count = nullptr;
  CHECK(cudaMallocManaged(&count, sizeof(int)));
  *count = 0;
  const cudaStream_t stream = cudaStreamPerThread;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  kill(getppid(), SIGUSR1);
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  tick<<<1, 1, 0, stream>>>(count);
  CHECK(cudaStreamEndCapture(stream, &captured));
  CHECK(cudaGraphInstantiate(&graph, captured));
  CHECK(cudaGraphLaunch(graph, stream));
  CHECK(cudaStreamSynchronize(stream));
  if (*count != 1) std::abort();
}

// Three threads launch as fast as they can for `seconds`, and the launcher is asked for a window.
void crowd(double seconds) {
  CHECK(cudaFree(nullptr));
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  std::vector<std::thread> threads(3);
  for (auto& thread : threads) {
    thread = std::thread([end] {
      while (std::chrono::steady_clock::now() < end) {
        for (int launch = 0; launch < 200; ++launch) spin<<<1, 1, 0, cudaStreamPerThread>>>(0);
        CHECK(cudaStreamSynchronize(cudaStreamPerThread));
      }
    });
  }
  kill(getppid(), SIGUSR1);
  for (auto& thread : threads) thread.join();
}

// A server that replays a graph, which reads 1 GiB and then 256 MiB, and waits for it. In each of
// `rounds` it takes 50 steps, which it may mark with the profiler's calls, and then 2,000 more.
void replay(const Buffers& memory, int rounds, bool marks) {
  const cudaStream_t stream = cudaStreamPerThread;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  read_sized<<<blocks_for(1024 * mib), block_threads, 0, stream>>>(memory.a, memory.sink);
  read_left<<<blocks_for(256 * mib), block_threads, 0, stream>>>(memory.b, memory.sink);
  CHECK(cudaStreamEndCapture(stream, &captured));
  CHECK(cudaGraphInstantiate(&graph, captured));
  const auto take_steps = [&](int steps) {
    for (int step = 0; step < steps; ++step) {
      CHECK(cudaGraphLaunch(graph, stream));
      CHECK(cudaStreamSynchronize(stream));
    }
  };
  take_steps(100);
  std::puts("serving");
  std::fflush(stdout);
  for (int round = 0; round < rounds; ++round) {
    if (marks) CHECK(cudaProfilerStart());
    take_steps(50);
    if (marks) CHECK(cudaProfilerStop());
    take_steps(2000);
  }
}

// Queues four seconds of work at once, and prints how many kernels have ended by half-time.
void queue_deeply() {
  constexpr int kernels = 80;
  cudaEvent_t half_done = nullptr;
  CHECK(cudaEventCreate(&half_done));
  for (int count = 1; count <= kernels; ++count) {
    spin<<<1, 1>>>(100'000'000);
    if (count == kernels / 2) CHECK(cudaEventRecord(half_done));
  }
  CHECK(cudaEventSynchronize(half_done));
  std::printf("%d\n", kernels / 2);
  std::fflush(stdout);
}

int count_ticks(int pieces) {
  int result = 0;
  int* count = nullptr;
  CHECK(cudaMalloc(&count, sizeof result));
  CHECK(cudaMemcpyAsync(count, &result, sizeof result, cudaMemcpyDefault, cudaStreamPerThread));
  for (int piece = 0; piece < pieces; ++piece) tick<<<1, 1, 0, cudaStreamPerThread>>>(count);
  CHECK(cudaMemcpyAsync(&result, count, sizeof result, cudaMemcpyDefault, cudaStreamPerThread));
  CHECK(cudaStreamSynchronize(cudaStreamPerThread));
  return result;
}

void tidy(const memroof::steps::Words&) { nvtxRangeEnd(nvtxRangeStartA("tidy")); }

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  if (name == "steps") {
    memroof::steps::run(argc, argv, count_ticks, {{"tidy", tidy}});
    return 0;
  }
  const double seconds = argc > 2 ? std::atof(argv[2]) : 2;
  if (name == "crowd") {
    crowd(seconds);
    return 0;
  }
  const Buffers memory;
  if (name == "shapes") {
    shapes(memory);
  } else if (name == "streams") {
    streams(memory);
  } else if (name == "accumulate") {
    accumulate(memory);
  } else if (name == "steady") {
    keep_busy(seconds, [&] {
      read_sized<<<blocks_for(1024 * mib), block_threads>>>(memory.a, memory.sink);
    });
  } else if (name == "compute") {
    keep_busy(seconds, [] { spin<<<1024, block_threads>>>(500'000); });
  } else if (name == "serve") {
    serve(seconds);
  } else if (name == "page") {
    page(seconds);
  } else if (name == "capture") {
    capture(seconds);
  } else if (name == "replay") {
    replay(memory, 30, false);
  } else if (name == "replay-marked") {
    replay(memory, 3, true);
  } else if (name == "killed") {
    queue_deeply();  // the hard case: CUPTI holds records until all in their buffer have ended
    std::raise(SIGKILL);
  } else {
    std::fprintf(stderr, "no scenario is called '%s'\n", name.c_str());
    return 2;
  }
  CHECK(cudaDeviceSynchronize());
}
