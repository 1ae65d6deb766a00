#pragma once

// DRAM is idle while a block adds up and writes its sums, so the usual tiles do that straight from
// their registers. A warp takes 16 rows of W. Where two blocks share k, each warp sends half of its
// sums to a landing area in the other block, and finishes the other half.

#include "bench/cuda/gemm/multiply.cuh"
#include "bench/cuda/gemm/reduction.cuh"

namespace memroof::bench::cuda::gemm {

constexpr int fragment_columns = 16;

template <bool Tma>
__device__ bool uses_register_sums(const Arguments& args) {
#ifdef MEMROOF_HAS_WARPGROUPS
  return Tma && sums_in_registers(args.tile_n, args.split_k);
#else
  return false;
#endif
}

/// Writes a warp's sums for 8 rows and 16 columns of the output, as one whole sector for each row.
template <bool Bf16>
__device__ void write_fragment(const Arguments& args, int first_row, int first_column, float4 sum) {
  const int lane = threadIdx.x % 32;
  const bool is_odd = lane % 2 == 1;
  const uint32_t left = ptx::transpose(pack<Bf16>(sum.x, sum.y));
  const uint32_t right = ptx::transpose(pack<Bf16>(sum.z, sum.w));
  const uint32_t traded = __shfl_xor_sync(~0U, is_odd ? left : right, 1);
  const int row = first_row + lane / 4;
  const int column = first_column + (is_odd ? 8 : 0) + (lane & 2) * 2;
  if (row >= args.m || column >= args.n) return;
  *reinterpret_cast<uint2*>(args.output + size_t(row) * args.n + column) =
      is_odd ? uint2{traded, right} : uint2{left, traded};
}

/// For every thread of the block to call; in a pair of blocks, after ptx::cluster_arrive.
template <bool Bf16, int TileM>
__device__ void multiply_in_registers(const Arguments& args, const Block<TileM>& block,
                                      char* ring) {
  constexpr int groups = TileM / 8;
  const int warp = warp_index();
  const int warps = args.tile_n / fragment_columns;
  const bool in_pair = args.split_k == 2;
  if (in_pair && threadIdx.x == 0)
    ptx::barrier_expect(block.landed(), TileM * args.tile_n / 2 * sizeof(float));
  float4 sums[1][groups] = {};
#ifdef MEMROOF_HAS_WARPGROUPS
  if (warp < warps) accumulate_slabs<Bf16>(args, block, warp / 4 * slab_rows, 0, 1, sums);
#endif
  // Compute Sanitizer's racecheck hangs if this comes before the loader has finished.
  if (in_pair) ptx::cluster_wait();
  if (warp >= warps) return;

  const auto is_own = [&](int group) { return !in_pair || (group + warp) % 2 == block.rank; };
  const auto landing = [&](int group) {
    return reinterpret_cast<float4*>(ring + args.landing_offset) + (group * warps + warp) / 2 * 32 +
           threadIdx.x % 32;
  };
#pragma unroll
  for (int group = 0; group < groups; ++group) {
    if (is_own(group)) continue;
    ptx::send_to_block(ptx::shared_address(landing(group)), sums[0][group], block.landed(),
                       1 - block.rank);
  }
  if (in_pair) ptx::barrier_wait(block.landed(), 0);
  __syncwarp();
#pragma unroll
  for (int group = 0; group < groups; ++group) {
    if (!is_own(group)) continue;
    if (in_pair) sums[0][group] += *landing(group);
    write_fragment<Bf16>(args, block.first_m + group * 8, block.first_n + warp * fragment_columns,
                         sums[0][group]);
  }
}

}  // namespace memroof::bench::cuda::gemm
