#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "bench/cuda/gemm/block.cuh"

namespace memroof::bench::cuda::gemm {

__device__ inline void operator+=(float4& sum, float4 term) {
  sum = {sum.x + term.x, sum.y + term.y, sum.z + term.z, sum.w + term.w};
}

template <bool Bf16>
__device__ uint32_t pack(float low, float high) {
  if constexpr (Bf16) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(low, high);
    return reinterpret_cast<const uint32_t&>(pair);
  } else {
    const __half2 pair = __floats2half2_rn(low, high);
    return reinterpret_cast<const uint32_t&>(pair);
  }
}

/// Adds up the partial sums of a tile and writes it. The order is fixed, so results repeat exactly.
template <bool Bf16, int TileM>
struct Reduction {
  const Arguments& args;
  const Block<TileM>& block;
  float* tile;
  int k_lanes;

  __device__ int pitch() const { return args.tile_n + sum_padding; }

  /// Calls visit(offset in the tile, offset in the output) for four columns at a time, in every
  /// `shares`-th row.
  template <typename Visit>
  __device__ void for_each_quad(int share, int shares, Visit visit) const {
    const int shift = __ffs(args.tile_n / 4) - 1;
    const int column = threadIdx.x * 4 & (args.tile_n - 1);
    if (threadIdx.x >= math_threads || block.first_n + column >= args.n) return;
    const int rows = min(TileM, args.m - block.first_m);
    for (int row = (threadIdx.x >> shift) * shares + share; row < rows;
         row += (math_threads >> shift) * shares) {
      visit(row * pitch() + column, size_t(block.first_m + row) * args.n + block.first_n + column);
    }
  }

  __device__ float4& quad(int offset) const { return *reinterpret_cast<float4*>(tile + offset); }

  __device__ void write(size_t at, float4 sum) const {
    *reinterpret_cast<uint2*>(args.output + at) = {pack<Bf16>(sum.x, sum.y),
                                                   pack<Bf16>(sum.z, sum.w)};
  }

  __device__ float4 block_sum(int offset) const {
    float4 sum = quad(offset);
#pragma unroll
    for (int k_lane = 1; k_lane < math_warps; ++k_lane) {
      if (k_lane < k_lanes) sum += quad(k_lane * TileM * pitch() + offset);
    }
    return sum;
  }

  __device__ void within_block() const {
    for_each_quad(0, 1, [&](int offset, size_t at) { write(at, block_sum(offset)); });
  }

  /// The blocks of one tile form a cluster, and read each other's shared memory.
  __device__ void within_cluster() const {
    if (k_lanes > 1)
      for_each_quad(0, 1, [&](int offset, size_t) { quad(offset) = block_sum(offset); });
    ptx::cluster_sync();
    for_each_quad(block.rank, args.split_k, [&](int offset, size_t at) {
      const uint32_t address = ptx::shared_address(tile + offset);
      float4 sum = ptx::load_from_block(address, 0);
      sum += ptx::load_from_block(address, 1);
      for (int rank = 2; rank < args.split_k; ++rank) sum += ptx::load_from_block(address, rank);
      write(at, sum);
    });
    ptx::cluster_meet();  // a block's shared memory goes when it exits
  }

  /// Each block leaves its sums in device memory, and the last one to arrive adds them.
  __device__ void through_memory() const {
    const size_t plane = size_t(args.m) * args.n / 4;
    for_each_quad(0, 1, [&](int offset, size_t at) {
      args.partial_sums[block.rank * plane + at / 4] = block_sum(offset);
    });
    __threadfence();
    __syncthreads();
    unsigned* counter = args.arrivals + blockIdx.y * gridDim.x + blockIdx.x;
    const unsigned last = args.split_k - 1;
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(counter, last) == last)) return;
    __threadfence();
    for_each_quad(0, 1, [&](int, size_t at) {
      float4 sum{};
      for (int rank = 0; rank < args.split_k; ++rank)
        sum += __ldcg(args.partial_sums + rank * plane + at / 4);
      write(at, sum);
    });
  }
};

}  // namespace memroof::bench::cuda::gemm
