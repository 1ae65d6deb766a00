#include <cudaTypedefs.h>

#include <algorithm>
#include <bit>

#include "bench/cuda/gemm/kernel.cuh"
#include "bench/cuda/launch.hpp"

namespace memroof::bench::cuda {
namespace {

constexpr int half_of_hoppers_shared_bytes = 113 << 10;

// Describes a matrix to the copy engine, as [chunk][row][element].
CUtensorMap tensor_map(const Memory& matrix, int rows, int k, int tile_rows, int tile_k) {
  static const auto encode = [] {
    void* entry = nullptr;
    check(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000,
                                           cudaEnableDefault),
          "finding cuTensorMapEncodeTiled");
    return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(entry);
  }();
  const bool spans = gemm::boxes_span_chunks(k);
  const cuuint64_t size[]{cuuint64_t(spans ? gemm::chunk_k : k), cuuint64_t(rows),
                          cuuint64_t(spans ? k / gemm::chunk_k : 1)};
  const cuuint64_t strides[]{k * sizeof(uint16_t), gemm::row_bytes};
  const cuuint32_t box[]{gemm::chunk_k, cuuint32_t(tile_rows),
                         cuuint32_t(spans ? tile_k / gemm::chunk_k : 1)};
  const cuuint32_t element_stride[]{1, 1, 1};
  CUtensorMap map;
  if (encode == nullptr || encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 3, address_of<char>(matrix),
                                  size, strides, box, element_stride, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                  CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw std::runtime_error("the driver refused a tensor map; try --no-copy-engine");
  }
  return map;
}

template <bool Bf16, bool Tma>
auto kernel_for(int tile_m) {
  if (tile_m == 8) return gemm::skinny_gemm<Bf16, 8, Tma>;
  if (tile_m == 16) return gemm::skinny_gemm<Bf16, 16, Tma>;
  return tile_m == 32 ? gemm::skinny_gemm<Bf16, 32, Tma> : gemm::skinny_gemm<Bf16, 64, Tma>;
}

// Activations come from L2, and a short ring of them leaves the copy engine free for weights just
// after a launch. A narrow tile uses them too fast for that, and Ampere's loader has one ring.
int activation_stages(const GemmTile& tile, bool tma) {
  if (!tma || tile.n == 32) return tile.stages;
  return std::min(tile.stages, std::max(2, (32 << 10) / (tile.n * tile.k)));
}

// The sums take the place of the rings.
int ring_bytes(const GemmTile& tile, bool tma) {
  const int rings =
      (tile.stages * tile.n + activation_stages(tile, tma) * tile.m) * tile.k * sizeof(uint16_t);
  const int k_lanes = gemm::math_warps * gemm::warp_rows / tile.n;
  const int sums = k_lanes * tile.m * (tile.n + gemm::sum_padding) * sizeof(float);
  return std::max(rings, sums);
}

int dynamic_shared_bytes(const GemmTile& tile, bool tma) {
  const bool in_pairs = tma && tile.split_k == 2 && gemm::sums_in_registers(tile.n, tile.split_k);
  const int landing = in_pairs ? tile.m * tile.n / 2 * sizeof(float) : 0;
  return gemm::stage_alignment + ring_bytes(tile, tma) + landing;
}

}  // namespace

std::size_t gemm_shared_bytes(const GemmTile& tile, const GemmOptions& options) {
  constexpr int static_bytes = 512;
  static_assert(gemm::barrier_count * sizeof(uint64_t) <= static_bytes);
  return dynamic_shared_bytes(tile, options.copy_engine) + static_bytes;
}

// Sweeps on H100 and H200 found their best tiles among these. Each cut of N either gives most SMs
// one block, or is wide enough that loading A again for every block costs little.
std::vector<GemmTile> gemm_tiles_to_try(const GemmShape& shape, const DeviceInfo& device) {
  const int units = device.compute_units;
  const int m = int(std::bit_ceil(unsigned(std::max(shape.m, 8))));
  std::vector<GemmTile> tiles;
  for (const int n : {64, 128, 32, 256}) {
    const int blocks = (shape.n - 1) / n + 1;
    const int split_k = int(std::bit_floor(unsigned(std::clamp(units / blocks, 1, max_split_k))));
    if (n == 32 ? blocks > units : split_k > 2 || (n == 64 && blocks > 3 * units)) continue;
    for (const int k : {256, 128, 512}) {
      const int stage_kibibytes = n * k * sizeof(uint16_t) >> 10;
      for (const int ring_kibibytes : {128, 160, 96, 80, 64, 48}) {
        const int stages = ring_kibibytes / stage_kibibytes;
        if (stages < 2 || stages > gemm::max_stages) continue;
        for (const int prefetch_kibibytes : {32, 64, 0}) {
          tiles.push_back({m, n, k, stages, split_k,
                           (prefetch_kibibytes + stage_kibibytes - 1) / stage_kibibytes});
        }
      }
    }
  }
  return tiles;
}

void launch(cudaStream_t stream, const GemmJob& job, const GemmTile& tile,
            const GemmOptions& options, const Memory& scratch) {
  const auto [m, n, k] = job.shape;
  const bool tma = options.copy_engine;
  const auto kernel =
      job.type == Element::bf16
          ? (tma ? kernel_for<true, true>(tile.m) : kernel_for<true, false>(tile.m))
          : (tma ? kernel_for<false, true>(tile.m) : kernel_for<false, false>(tile.m));
  const int shared_bytes = dynamic_shared_bytes(tile, tma);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
        "reserving shared memory");

  cudaLaunchAttribute attributes[2]{};
  cudaLaunchConfig_t config{
      .gridDim = dim3((n - 1) / tile.n + 1, (m - 1) / tile.m + 1, tile.split_k),
      .blockDim = dim3(gemm::math_threads +
                       (tma ? gemm::loader_threads<true> : gemm::loader_threads<false>)),
      .dynamicSmemBytes = size_t(shared_bytes),
      .stream = stream,
      .attrs = attributes};
  if (tma && tile.split_k > 1) {
    attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
    attributes[config.numAttrs++].val.clusterDim = {1, 1, unsigned(tile.split_k)};
  }
  if (options.overlap) {
    attributes[config.numAttrs].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[config.numAttrs++].val.programmaticStreamSerializationAllowed = 1;
  }

  const int steps = (k - 1) / tile.k + 1;
  const gemm::Arguments arguments{address_of<uint16_t>(job.activations),
                                  address_of<uint16_t>(job.weights),
                                  address_of<uint16_t>(job.output),
                                  address_of<float4>(scratch),
                                  address_of<unsigned>(scratch) + size_t(max_split_k) * m * n,
                                  m,
                                  n,
                                  k,
                                  tile.n,
                                  tile.k,
                                  tile.stages,
                                  activation_stages(tile, tma),
                                  tile.split_k,
                                  tile.prefetch,
                                  steps / tile.split_k,
                                  steps % tile.split_k,
                                  int(std::bit_floor(unsigned(steps / tile.split_k))) - 1,
                                  ring_bytes(tile, tma),
                                  options.overlap,
                                  options.cache_hints,
                                  shared_bytes > half_of_hoppers_shared_bytes};
  check(cudaLaunchKernelEx(&config, kernel, arguments,
                           tma ? tensor_map(job.weights, n, k, tile.n, tile.k) : CUtensorMap{},
                           tma ? tensor_map(job.activations, m, k, tile.m, tile.k) : CUtensorMap{}),
        "launching the GEMM");
}

}  // namespace memroof::bench::cuda
