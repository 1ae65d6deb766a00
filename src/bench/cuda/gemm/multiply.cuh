#pragma once

// Each multiplier consumes the ring, and then leaves its sums in the ring's place as
// [k_lanes][TileM][tile_n + sum_padding] floats. It returns k_lanes: how many planes to add up.

#include "bench/cuda/gemm/block.cuh"
#include "bench/cuda/tensor_cores.cuh"

namespace memroof::bench::cuda::gemm {

/// Tells the compiler that it is the same for the whole warp.
__device__ inline int warp_index() { return __shfl_sync(~0U, threadIdx.x / 32, 0); }

/// Calls work(slot of W, slot of A) for each stage as it arrives.
template <bool Tma, int TileM, typename Work>
__device__ void consume_ring(const Arguments& args, const Block<TileM>& block, Work work) {
  Cursor weights, activations;
  for (int step = 0; step < block.steps; ++step) {
    ptx::barrier_wait(block.filled(weights.slot), weights.lap);
    __syncwarp();
    work(weights.slot, activations.slot);
    __syncwarp();
    if (threadIdx.x % (math_threads / drain_arrivals<Tma>) == 0)
      ptx::barrier_arrive(block.drained(weights.slot));
    weights.advance(args.stages);
    activations.advance(args.activation_stages);
  }
}

/// When this returns, no math warp needs the ring.
template <int TileM>
__device__ void wait_for_free_ring(const Block<TileM>& block) {
  ptx::barrier_arrive(block.all_drained());
  ptx::barrier_wait(block.all_drained(), 0);
}

/// Stores a warp's sums for 16 rows of W, which both kinds of instruction deal out to lanes alike.
template <int Groups>
__device__ void store_sums(const float4 (&sums)[Groups], float* corner, int pitch) {
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int group = 0; group < Groups; ++group) {
    float* at = corner + (group * 8 + lane % 4 * 2) * pitch + lane / 4;
    at[0] = sums[group].x;
    at[pitch] = sums[group].y;
    at[8] = sums[group].z;
    at[pitch + 8] = sums[group].w;
  }
}

/// A warp takes 32 rows of W. Warps left over by a narrow tile share out k, half a chunk at a time.
template <bool Bf16, bool Tma, int TileM>
__device__ int multiply_by_warps(const Arguments& args, const Block<TileM>& block, float* tile) {
  const int warps_along_n = args.tile_n / warp_rows;
  const int k_lanes = math_warps / warps_along_n;
  if (threadIdx.x >= math_threads) return k_lanes;
  const int lane = threadIdx.x % 32;
  const int first_row = threadIdx.x / 32 % warps_along_n * warp_rows;
  const int k_lane = threadIdx.x / 32 / warps_along_n;

  float4 sums[2][TileM / 8] = {};
  consume_ring<Tma>(args, block, [&](int slot, int activation_slot) {
    for (int half = k_lane; half < 2 * block.chunks; half += k_lanes) {
      const auto load = [&](uint32_t chunk, int row, int unit) {
        return ptx::load_matrices(chunk + row * row_bytes +
                                  ((half % 2 * 4 + unit) ^ (lane & 7)) * 16);
      };
      uint4 weights[2][2];
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        weights[i / 2][i % 2] = load(block.weights(slot, half / 2),
                                     first_row + i / 2 * 16 + lane % 16, i % 2 * 2 + lane / 16);
      }
#pragma unroll
      for (int group = 0; group < TileM / 8; ++group) {
        const uint4 a =
            load(block.activations(activation_slot, half / 2), group * 8 + lane % 8, lane / 8);
#pragma unroll
        for (int i = 0; i < 2; ++i) {
          ptx::multiply_add<Bf16>(sums[i][group], weights[i][0], a.x, a.y);
          ptx::multiply_add<Bf16>(sums[i][group], weights[i][1], a.z, a.w);
        }
      }
    }
  });
  wait_for_free_ring(block);
  const int pitch = args.tile_n + sum_padding;
#pragma unroll
  for (int i = 0; i < 2; ++i)
    store_sums(sums[i], tile + k_lane * TileM * pitch + first_row + i * 16, pitch);
  return k_lanes;
}

#ifdef MEMROOF_HAS_WARPGROUPS
constexpr int slab_rows = 64;

/// Adds up every `k_lanes`-th chunk for `Slabs` of 64 rows of W. The tensor cores read shared
/// memory themselves.
template <bool Bf16, int TileM, int Slabs>
__device__ void accumulate_slabs(const Arguments& args, const Block<TileM>& block, int first_row,
                                 int k_lane, int k_lanes, float4 (&sums)[Slabs][TileM / 8]) {
  consume_ring<true>(args, block, [&](int slot, int activation_slot) {
    for (int chunk = k_lane; chunk < block.chunks; chunk += k_lanes) {
      const uint64_t weights =
          ptx::matrix_descriptor(block.weights(slot, chunk) + first_row * row_bytes);
      const uint64_t activations =
          ptx::matrix_descriptor(block.activations(activation_slot, chunk));
      ptx::warpgroup_begin();
#pragma unroll
      for (int unit = 0; unit < 8; unit += 2) {
#pragma unroll
        for (int slab = 0; slab < Slabs; ++slab) {
          ptx::warpgroup_multiply_add<Bf16>(sums[slab], weights + slab * slab_rows * 8 + unit,
                                            activations + unit);
        }
      }
      ptx::warpgroup_commit();
    }
    ptx::warpgroup_wait();
  });
#pragma unroll
  for (auto& slab : sums) {
#pragma unroll
    for (float4& sum : slab) ptx::pin(sum);
  }
}

/// A warpgroup takes `Slabs`. With a single slab in the tile, the two take its chunks in turn.
template <bool Bf16, int TileM, int Slabs>
__device__ int multiply_by_warpgroups(const Arguments& args, const Block<TileM>& block,
                                      float* tile) {
  const int warp = warp_index();
  const int k_lanes = args.tile_n == slab_rows ? 2 : 1;
  if (warp >= math_warps) return k_lanes;
  const int k_lane = warp / 4 % k_lanes;
  const int first_row = warp / 4 / k_lanes * Slabs * slab_rows;

  float4 sums[Slabs][TileM / 8] = {};
  accumulate_slabs<Bf16>(args, block, first_row, k_lane, k_lanes, sums);
  wait_for_free_ring(block);
  const int pitch = args.tile_n + sum_padding;
#pragma unroll
  for (int slab = 0; slab < Slabs; ++slab) {
    store_sums(sums[slab],
               tile + k_lane * TileM * pitch + first_row + slab * slab_rows + warp % 4 * 16, pitch);
  }
  return k_lanes;
}
#endif

/// For every thread of the block to call; those that are not math threads return at once.
template <bool Bf16, int TileM, bool Tma>
__device__ int multiply(const Arguments& args, const Block<TileM>& block, float* tile) {
#ifdef MEMROOF_HAS_WARPGROUPS
  if constexpr (Tma) {
    if (args.tile_n == 4 * slab_rows)
      return multiply_by_warpgroups<Bf16, TileM, 2>(args, block, tile);
    if (args.tile_n >= slab_rows) return multiply_by_warpgroups<Bf16, TileM, 1>(args, block, tile);
  }
#endif
  return multiply_by_warps<Bf16, Tma>(args, block, tile);
}

}  // namespace memroof::bench::cuda::gemm
