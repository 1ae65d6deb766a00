#pragma once

#include "bench/cuda/gemm/block.cuh"

namespace memroof::bench::cuda::gemm {

/// Sends the first tile of weights to L2, a row from each thread. That needs no barrier and no
/// tensor map, so DRAM starts half a microsecond before the loader can.
template <int TileM>
__device__ void prefetch_first_weights(const Arguments& args, const Block<TileM>& block) {
  const int row = block.first_n + threadIdx.x;
  if (threadIdx.x >= args.tile_n || row >= args.n) return;
  const int k = block.first_chunk(0) * chunk_k;
  ptx::prefetch_bytes(args.weights + size_t(row) * args.k + k,
                      min(args.tile_k, args.k - k) * sizeof(uint16_t),
                      ptx::cache_policy(args.stream_weights));
}

/// Hopper's loader: one thread drives the copy engine.
template <int TileM>
__device__ void load_with_tma(const Arguments& args, const Block<TileM>& block,
                              const CUtensorMap& weights, const CUtensorMap& activations) {
  const auto load = [&](const CUtensorMap& map, uint32_t to, int rows, int first_row, int step,
                        int slot, uint64_t policy) {
    const int first = block.first_chunk(step);
    if (boxes_span_chunks(args.k)) {
      return ptx::copy_box(to, map, {0, first_row, first}, block.filled(slot), policy);
    }
    for (int chunk = 0; chunk < block.chunks; ++chunk) {
      ptx::copy_box(to + chunk * rows * row_bytes, map, {(first + chunk) * chunk_k, first_row, 0},
                    block.filled(slot), policy);
    }
  };
  const uint64_t weight_policy = ptx::cache_policy(args.stream_weights);
  const uint64_t activation_policy = ptx::cache_policy(false);
  Cursor weight_slot, activation_slot, activation_barrier;
  const auto load_weights = [&](int step) {
    if (step >= block.steps) return;
    ptx::barrier_expect(block.filled(weight_slot.slot), block.stage_bytes());
    load(weights, block.weights(weight_slot.slot, 0), args.tile_n, block.first_n, step,
         weight_slot.slot, weight_policy);
    weight_slot.advance(args.stages);
  };
  const auto load_activations = [&](int step) {
    if (step >= block.steps) return;
    load(activations, block.activations(activation_slot.slot, 0), TileM, block.first_m, step,
         activation_barrier.slot, activation_policy);
    activation_slot.advance(args.activation_stages);
    activation_barrier.advance(args.stages);
  };

  // Weights are constant, so their first lap need not wait for the kernel that makes A. Neither
  // need the steps after it, as far as L2: they keep DRAM busy until the first stage is free again.
  // With nothing to wait for, A must not queue behind that whole lap, or the ring stalls.
  const int early_activations = args.overlaps ? 0 : args.activation_stages;
  for (int step = 0; step < args.stages; ++step) {
    load_weights(step);
    if (step < early_activations) load_activations(step);
  }
  const int prefetch_end =
      boxes_span_chunks(args.k) ? min(block.steps, args.stages + args.prefetch) : 0;
  for (int step = args.stages; step < prefetch_end; ++step) {
    ptx::prefetch_box(weights, {0, block.first_n, block.first_chunk(step)}, weight_policy);
  }
  ptx::wait_for_previous_kernel();
  if (args.alone_on_unit) ptx::release_next_kernel();
  for (int step = early_activations; step < args.activation_stages; ++step) load_activations(step);

  // A next kernel that fits beside this one should start just as these loads run out.
  constexpr int launch_steps = 2;
  Cursor used;
  for (int step = 0; step + args.activation_stages < block.steps;
       ++step, used.advance(args.stages)) {
    if (step + args.stages + launch_steps >= block.steps) ptx::release_next_kernel();
    ptx::barrier_wait(block.drained(used.slot), used.lap);
    load_weights(step + args.stages);
    load_activations(step + args.activation_stages);
  }
  ptx::release_next_kernel();
}

/// Ampere's loader: four warps copy 16 bytes a thread, running along k.
template <int TileM>
__device__ void load_with_threads(const Arguments& args, const Block<TileM>& block) {
  const int thread = threadIdx.x - math_threads;
  const int units = args.tile_k / 8;  // a power of two, at most the loader's threads
  const int unit = thread % units;
  const int own_row = thread / units;
  const int row_stride = loader_threads<false> / units;
  const auto load_rows = [&](uint32_t to, const uint16_t* matrix, int first_row, int rows,
                             int row_limit, int k, uint64_t policy) {
    const int rows_present = k < args.k ? row_limit - first_row : 0;
    const uint16_t* from = matrix + size_t(first_row + own_row) * args.k + k;
#pragma unroll 4
    for (int row = own_row; row < rows; row += row_stride, from += size_t(row_stride) * args.k) {
      const bool present = row < rows_present;
      ptx::copy_16(to + row * row_bytes + ((unit ^ row) & 7) * 16, present ? from : matrix, present,
                   policy);
    }
  };

  const uint64_t weight_policy = ptx::cache_policy(args.stream_weights);
  const uint64_t activation_policy = ptx::cache_policy(false);
  Cursor next, oldest;
  for (int step = 0; step < block.steps + args.stages - 1; ++step, next.advance(args.stages)) {
    if (step < block.steps) {
      if (step >= args.stages) ptx::barrier_wait(block.drained(next.slot), next.lap ^ 1);
      const int k = block.first_chunk(step) * chunk_k + unit * 8;
      load_rows(block.weights(next.slot, unit / 8), args.weights, block.first_n, args.tile_n,
                args.n, k, weight_policy);
      load_rows(block.activations(next.slot, unit / 8), args.activations, block.first_m, TileM,
                args.m, k, activation_policy);
    }
    ptx::end_copy_group();
    if (step < args.stages - 1) continue;
    ptx::wait_for_all_groups_but<max_stages - 1>(args.stages - 1);
    ptx::barrier_arrive(block.filled(oldest.slot));
    oldest.advance(args.stages);
  }
}

}  // namespace memroof::bench::cuda::gemm
