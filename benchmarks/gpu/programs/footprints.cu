// Kernels whose distinct bytes follow from their source, with every kind of access. It runs them in
// a loop, or with the argument "graph" as a graph, and prints a checksum. It needs Hopper.
#include <cuda.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <cstring>
#include <vector>

constexpr size_t count = size_t{1} << 25;  // floats in an array: 128 MiB
constexpr unsigned threads = 256;
constexpr unsigned tile_bytes = threads * 16;

__device__ size_t tid() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ unsigned in_shared(const void* data) { return __cvta_generic_to_shared(data); }

extern "C" __global__ void set_up(float* out) { out[tid()] = tid() % 251; }

// Reads every fourth sector once, in a scrambled order: 32 MiB. Writes 4 MiB.
extern "C" __global__ void gather(const float* in, float* out) {
  out[tid()] = in[tid() * 2654435761U % (count / 32) * 32];
}

// Reads 128 MiB and 64 KiB, and writes those 64 KiB.
extern "C" __global__ void histogram(const float* in, unsigned* bins) {
  atomicAdd(bins + tid() % 16384, unsigned(in[tid()]));
}

// Reads and writes 128 MiB, as does the next.
extern "C" __global__ void async_copy(const float4* in, float4* out) {
  __shared__ float4 tile[threads];
  __pipeline_memcpy_async(tile + threadIdx.x, in + tid(), sizeof(float4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  out[tid()] = tile[threadIdx.x];
}

__device__ void expect_tile(unsigned barrier) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier)
               : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier),
               "r"(tile_bytes));
}

__device__ void wait_for_tile(unsigned barrier) {
  for (unsigned done = 0; done == 0;) {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, "
        "p; }"
        : "=r"(done)
        : "r"(barrier)
        : "memory");
  }
}

extern "C" __global__ void bulk_copy(const float4* in, float4* out) {
  __shared__ alignas(128) float4 tile[threads];
  __shared__ unsigned long long barrier;
  expect_tile(in_shared(&barrier));
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::
          "r"(in_shared(tile)),
      "l"(in + blockIdx.x * threads), "r"(tile_bytes), "r"(in_shared(&barrier))
      : "memory");
  wait_for_tile(in_shared(&barrier));
  asm volatile(
      "cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;"
      "cp.async.bulk.wait_group 0;" ::"l"(out + blockIdx.x * threads),
      "r"(in_shared(tile)), "r"(tile_bytes)
      : "memory");
}

// The next two read 128 MiB in ways that cannot be seen, and write it in one that can.
extern "C" __global__ void tensor_map_copy(const __grid_constant__ CUtensorMap in, float4* out) {
  __shared__ alignas(128) float4 tile[threads];
  __shared__ unsigned long long barrier;
  if (threadIdx.x == 0) {
    expect_tile(in_shared(&barrier));
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, "
        "{0, %2}], [%3];" ::"r"(in_shared(tile)),
        "l"(&in), "r"(blockIdx.x * 4), "r"(in_shared(&barrier))
        : "memory");
  }
  __syncthreads();
  wait_for_tile(in_shared(&barrier));
  out[tid()] = tile[threadIdx.x];
}

extern "C" __global__ void texture_copy(cudaTextureObject_t in, float4* out) {
  out[tid()] = tex1Dfetch<float4>(in, int(tid()));
}

// One kernel could do the work of these two with half of their bytes.
extern "C" __global__ void square(const float* in, float* out) {
  out[tid()] = in[tid()] * in[tid()];
}
extern "C" __global__ void halve(const float* in, float* out) { out[tid()] = in[tid()] / 2; }

template <typename Element = float>
Element* allocate(size_t elements) {
  Element* data = nullptr;
  cudaMalloc(&data, elements * sizeof(Element));
  cudaMemset(data, 0, elements * sizeof(Element));
  return data;
}

CUtensorMap tensor_map_of(float* data) {
  void* encode = nullptr;
  cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, cudaEnableDefault);
  const cuuint64_t extents[] = {256, count / 256}, pitch[] = {1024};
  const cuuint32_t box[] = {256, 4}, steps[] = {1, 1};
  CUtensorMap map;
  reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
      &map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, data, extents, pitch, box, steps,
      CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

cudaTextureObject_t texture_of(float* data) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {data, cudaCreateChannelDesc<float4>(), count * sizeof(float)};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

int main(int argc, char** argv) {
  float* input = allocate(count);
  float* gathered = allocate(count / 32);
  unsigned* bins = allocate<unsigned>(16384);
  float* copies[4];
  for (float*& copy : copies) copy = allocate(count);
  float* squares = allocate(count);
  float* halves = allocate(count);
  float* result = allocate(count);
  const auto wide = [](float* data) { return reinterpret_cast<float4*>(data); };
  const CUtensorMap map = tensor_map_of(copies[1]);
  const cudaTextureObject_t texture = texture_of(copies[2]);
  set_up<<<count / threads, threads>>>(input);
  cudaDeviceSynchronize();

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  const auto step = [&] {
    constexpr unsigned tiles = count / 4 / threads;
    gather<<<count / 32 / threads, threads, 0, stream>>>(input, gathered);
    histogram<<<count / threads, threads, 0, stream>>>(input, bins);
    async_copy<<<tiles, threads, 0, stream>>>(wide(input), wide(copies[0]));
    bulk_copy<<<tiles, 1, 0, stream>>>(wide(copies[0]), wide(copies[1]));
    tensor_map_copy<<<tiles, threads, 0, stream>>>(map, wide(copies[2]));
    texture_copy<<<tiles, threads, 0, stream>>>(texture, wide(copies[3]));
    cudaMemsetAsync(squares, 0, count * sizeof(float), stream);  // Nothing reads these zeros.
    square<<<count / threads, threads, 0, stream>>>(copies[3], squares);
    halve<<<count / threads, threads, 0, stream>>>(squares, halves);
    cudaMemcpyAsync(result, halves, count * sizeof(float), cudaMemcpyDeviceToDevice, stream);
  };
  cudaGraphExec_t replay = nullptr;
  if (argc > 1 && std::strcmp(argv[1], "graph") == 0) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    step();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&replay, graph, 0);
  }
  for (int round = 0; round < 40; ++round)
    replay != nullptr ? void(cudaGraphLaunch(replay, stream)) : step();
  cudaStreamSynchronize(stream);

  double sum = 0;
  const auto add = [&](const auto* data, size_t elements) {
    std::vector<std::decay_t<decltype(*data)>> values(elements);
    cudaMemcpy(values.data(), data, elements * sizeof *data, cudaMemcpyDeviceToHost);
    for (size_t i = 0; i < elements; ++i) sum += double(values[i]) * double(i % 7 + 1);
  };
  add(result, count);
  add(gathered, count / 32);
  add(bins, 16384);
  const cudaError_t error = cudaGetLastError();
  std::printf("checksum %.0f (%s)\n", sum, cudaGetErrorString(error));
  return error == cudaSuccess ? 0 : 1;
}
