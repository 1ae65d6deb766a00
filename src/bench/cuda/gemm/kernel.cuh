#pragma once

#include "bench/cuda/gemm/loaders.cuh"
#include "bench/cuda/gemm/multiply.cuh"
#include "bench/cuda/gemm/reduction.cuh"
#include "bench/cuda/gemm/register_sums.cuh"

namespace memroof::bench::cuda::gemm {

template <bool Bf16, int TileM, bool Tma>
__global__ void __launch_bounds__(math_threads + loader_threads<Tma>, Tma&& TileM < 64 ? 2 : 1)
    skinny_gemm(const __grid_constant__ Arguments args, const __grid_constant__ CUtensorMap weights,
                const __grid_constant__ CUtensorMap activations) {
  extern __shared__ char dynamic_memory[];
  __shared__ uint64_t barriers[barrier_count];
  if (Tma && threadIdx.x == math_threads) {
    ptx::prefetch_map(weights);
    ptx::prefetch_map(activations);
  }
  char* ring = dynamic_memory + (-ptx::shared_address(dynamic_memory) & (stage_alignment - 1));
  const Block<TileM> block(args, ptx::shared_address(ring), ptx::shared_address(barriers));
  if (Tma && !args.overlaps) prefetch_first_weights(args, block);
  const bool in_registers = uses_register_sums<Tma>(args);
  if (threadIdx.x < args.stages) {
    ptx::barrier_init(block.filled(threadIdx.x), Tma ? 1 : loader_threads<Tma>);
    ptx::barrier_init(block.drained(threadIdx.x),
                      in_registers ? args.tile_n / fragment_columns : drain_arrivals<Tma>);
    if (threadIdx.x == 0) {
      ptx::barrier_init(block.all_drained(), math_threads);
      ptx::barrier_init(block.landed(), 1);
    }
    ptx::publish_barriers();
  }
  __syncthreads();

  if (in_registers && args.split_k == 2) ptx::cluster_arrive();
  if (Tma && threadIdx.x == math_threads) load_with_tma(args, block, weights, activations);
  if (!Tma && threadIdx.x >= math_threads) load_with_threads(args, block);
  __syncwarp();
  if constexpr (Tma) {
    if (in_registers) return multiply_in_registers<Bf16>(args, block, ring);
  }
  float* tile = reinterpret_cast<float*>(ring);
  const int k_lanes = multiply<Bf16, TileM, Tma>(args, block, tile);
  __syncwarp();
  __syncthreads();

  const Reduction<Bf16, TileM> reduction{args, block, tile, k_lanes};
  if (args.split_k == 1) {
    reduction.within_block();
  } else if (Tma) {
    reduction.within_cluster();
  } else {
    reduction.through_memory();
  }
}

}  // namespace memroof::bench::cuda::gemm
