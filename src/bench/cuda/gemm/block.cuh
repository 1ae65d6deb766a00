#pragma once

// C[m, n] = A[m, k] x W[n, k]^T for a few rows of activations A and many of weights W.
//
// A block owns tile_n rows of W and a share of k. Loader threads fill a ring of stages in shared
// memory while eight warps multiply. The weights take the tall side of the tensor instruction, so
// m is padded only to 8.
//
//   stage:  tile_k / 64 chunks of W in one ring, and as many of A in another
//   chunk:  64 elements of k from each row of the tile; 128 bytes a row
//   row:    eight 16-byte units, unit u stored at u ^ (row % 8), which spreads them over the banks

#include "bench/cuda/ptx.cuh"

namespace memroof::bench::cuda::gemm {

constexpr int chunk_k = 64;
constexpr int row_bytes = 128;
constexpr int warp_rows = 32;
constexpr int math_warps = 8;
constexpr int math_threads = math_warps * 32;
constexpr int max_stages = 16;
constexpr int barrier_count = 2 * max_stages + 2;

constexpr int stage_alignment = 1024;  // the swizzle repeats every eight rows
constexpr int sum_padding = 4;         // keeps a warp's partial sums in different banks

template <bool Tma>
constexpr int loader_threads = Tma ? 32 : 128;

/// A lane could speak for its warp to Ampere's loader too, but compute-sanitizer follows each
/// thread.
template <bool Tma>
constexpr int drain_arrivals = Tma ? math_warps : math_threads;

struct Arguments {
  const uint16_t* activations;
  const uint16_t* weights;
  uint16_t* output;
  float4* partial_sums;  // without clusters: split_k x m x n floats
  unsigned* arrivals;    // without clusters: a zeroed counter for each tile of the output
  int m, n, k;
  int tile_n, tile_k, stages, activation_stages, split_k, prefetch;
  // The host works these out, since a block's divisions would delay its first load.
  int least_steps, longer_ranks, rotation_mask;
  int landing_offset;  // from the ring's start; see register_sums.cuh
  bool overlaps;       // it may start before the previous kernel has ended
  bool stream_weights;
  bool alone_on_unit;  // no second block fits in its SM's shared memory
};

/// One block's part of the product, and its ring of stages.
template <int TileM>
struct Block {
  int rank, first_n, first_m, first_step, steps, rotation;
  int chunks, weight_chunk_bytes;
  uint32_t weight_ring, activation_ring, barriers;

  __device__ Block(const Arguments& args, uint32_t ring_address, uint32_t barrier_address)
      : rank(blockIdx.z),
        first_n(blockIdx.x * args.tile_n),
        first_m(blockIdx.y * TileM),
        first_step(rank * args.least_steps + min(rank, args.longer_ranks)),
        steps(args.least_steps + (rank < args.longer_ranks ? 1 : 0)),
        rotation(blockIdx.x & args.rotation_mask),
        chunks(args.tile_k / chunk_k),
        weight_chunk_bytes(args.tile_n * row_bytes),
        weight_ring(ring_address),
        activation_ring(ring_address + args.stages * chunks * weight_chunk_bytes),
        barriers(barrier_address) {}

  /// Each block starts at another place along k, so that they do not all ask one slice of L2 for
  /// the same activations at once.
  __device__ int first_chunk(int step) const {
    const int turned = step + rotation;
    return (first_step + (turned < steps ? turned : turned - steps)) * chunks;
  }

  __device__ uint32_t weights(int slot, int chunk) const {
    return weight_ring + (slot * chunks + chunk) * weight_chunk_bytes;
  }
  __device__ uint32_t activations(int slot, int chunk) const {
    return activation_ring + (slot * chunks + chunk) * TileM * row_bytes;
  }
  __device__ int stage_bytes() const { return chunks * (weight_chunk_bytes + TileM * row_bytes); }
  __device__ uint32_t filled(int slot) const { return barriers + slot * 16; }
  __device__ uint32_t drained(int slot) const { return barriers + slot * 16 + 8; }
  __device__ uint32_t all_drained() const { return barriers + max_stages * 16; }
  __device__ uint32_t landed() const { return barriers + max_stages * 16 + 8; }
};

/// A position in the ring. Barriers tell one lap from the next by parity.
struct Cursor {
  int slot = 0;
  uint32_t lap = 0;

  __device__ void advance(int stages) {
    if (++slot == stages) {
      slot = 0;
      lap ^= 1;
    }
  }
};

/// The copy engine takes a whole stage of a matrix in one box, unless a last chunk of k is partial.
constexpr bool boxes_span_chunks(int k) { return k % chunk_k == 0; }

/// Whether a tile ends as in register_sums.cuh, where the chip has warpgroups.
constexpr bool sums_in_registers(int tile_n, int split_k) {
  return (tile_n == 64 || tile_n == 128) && split_k <= 2;
}

}  // namespace memroof::bench::cuda::gemm
