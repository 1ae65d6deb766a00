#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "bench/matrix_instructions.hpp"
#include "bench/random_data.hpp"

// What each kernel must do. Both back ends follow these definitions, and the host checks them.
namespace memroof::bench {

// A range of device memory. The allocation lives as long as any range of it.
struct Memory {
  std::shared_ptr<void> allocation;
  std::size_t offset = 0;
  std::size_t bytes = 0;

  [[nodiscard]] Memory part(std::size_t first_byte, std::size_t part_bytes) const {
    return {allocation, offset + first_byte, part_bytes};
  }
};

// A streaming kernel that reads some arrays of floats and writes others.
struct Mix {
  std::string_view name;
  std::string_view kernel;
  int reads;
  int writes;

  // Whether the arrays take turns, a granule each, or lie end to end. Triad keeps STREAM's separate
  // arrays; more of them than that, far apart, would slow DRAM down.
  [[nodiscard]] constexpr bool interleaved() const { return reads + writes > 3; }
};

inline constexpr std::array<Mix, 7> mixes{{{"read", "hbm_read", 1, 0},
                                           {"7:1", "hbm_7_to_1", 7, 1},
                                           {"3:1", "hbm_3_to_1", 3, 1},
                                           {"triad", "hbm_triad", 2, 1},
                                           {"copy", "hbm_copy", 1, 1},
                                           {"1:3", "hbm_1_to_3", 1, 3},
                                           {"write", "hbm_write", 0, 1}}};

// The best launch shape differs by chip, mix and size, so each of these is tried.
struct StreamShape {
  int threads;
  int vectors_per_thread;       // of 16 bytes, in each array
  bool half_occupancy = false;  // fewer requests at once let DRAM batch reads and writes better
};

inline constexpr std::array<StreamShape, 8> stream_shapes{
    {{256, 1}, {1024, 1}, {256, 2}, {512, 2}, {128, 4}, {256, 4}, {256, 1, true}, {256, 2, true}}};
inline constexpr std::size_t stream_granule_bytes = 16 << 10;
inline constexpr float stream_scale = 3;

// Word `word` (0 to 3) of vector `vector` of the write kernel's output.
constexpr std::uint32_t written_word(std::uint32_t vector, int word) {
  std::uint32_t bits = vector * 0x9E3779B9U;
  for (int round = 0; round <= word; ++round) bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
  return bits;
}

// Every output array gets input 0 + stream_scale x (each other input).
// With no output, the input's 32-bit words are added to `checksum`, if `report_checksum`.
struct StreamJob {
  Mix mix;
  StreamShape shape;
  std::size_t array_bytes;  // a multiple of stream_granule_bytes
  Memory input, output, checksum;
  bool report_checksum = false;
};

enum class ReadPath { cached, past_l1, lds };

inline constexpr int block_threads = 256;
inline constexpr std::size_t chunk_bytes = block_threads * 16;
inline constexpr std::size_t lds_chunks = 4;

// Goes round and round `data`: load i of block b reads chunk (b x loads + i) % chunks.
// By ReadPath::lds, `data` has lds_chunks, and each block first copies them to shared memory.
struct RereadJob {
  Memory data, checksum;
  ReadPath path;
  std::uint32_t blocks;
  std::uint32_t loads;  // a multiple of 4
  bool report_checksum = false;
};

// Halves each element, and then repeats x = x * x + fma_constant. The map is chaotic, so the bits
// keep changing as real data's do, and one missing step shows.
struct FmaJob {
  Element type;
  Memory input, output;  // a multiple of block_threads x fma_bytes_per_thread
  int steps;             // a multiple of fma_unroll
};

inline constexpr double fma_constant = -1.875;
inline constexpr int fma_bytes_per_thread = 32;
inline constexpr int fma_unroll = 32;

// Each wave reads the operands of A for its 64 lanes, and then those of B. It adds their product to
// each of matrix_chains sums, `steps` times, and writes the 16 x 16 total by rows.
struct MatrixJob {
  MatrixInstruction instruction;
  Memory input, output;
  int blocks;
  int steps;
};

inline constexpr int matrix_chains = 4;
inline constexpr int wave_lanes = 64;

// A chain is one cycle through all of its nodes in scattered order, a cache line apart. A node
// starts with the number of the next one.
inline constexpr std::size_t node_bytes = 128;
inline constexpr std::uint32_t lds_nodes = 64;

constexpr std::uint32_t next_node(std::uint32_t node, std::uint32_t nodes) {
  std::uint32_t mask = nodes - 1;
  for (int shift = 1; shift < 32; shift *= 2) mask |= mask >> shift;
  do {
    node = (node * 1664525U + 1013904223U) & mask;  // full period for any power of two
  } while (node >= nodes);
  return node;
}

struct ChaseState {
  std::uint32_t node;      // where the chase starts, and then where it ended
  std::uint32_t sink;      // keeps the compiler from dropping the loading blocks' reads
  std::uint32_t finished;  // tells the loading blocks to stop; zero before a loaded chase
  std::uint32_t chunks;    // the loading blocks add up what they moved; likewise
};

// One thread follows the chain. Until it is done, `load_blocks` other blocks stream through
// `load`, four chunks at a time, reading `reads_of_four` and writing the rest.
struct ChaseJob {
  Memory chain, state;
  std::uint32_t steps;
  bool in_lds = false;  // the chain has lds_nodes, and is first copied to shared memory
  Memory load;
  std::uint32_t load_blocks = 0;
  int reads_of_four = 4;
};

// The rungs of the Laplacian ladder. Each keeps the changes of those before it.
enum class Rung { plain, tiled, ordered, bounded, nontemporal, subdomains, best };

inline constexpr std::array<std::string_view, 7> rung_names{
    "plain", "tiled", "ordered", "bounded", "nontemporal", "subdomains", "best"};

constexpr std::string_view name_of(Rung rung) { return rung_names[static_cast<std::size_t>(rung)]; }

struct Grid {
  int nx, ny, nz;  // x is contiguous
};

// Writes the interior of `output` and leaves its faces alone. With w = (n - 1)^2 for each axis:
//   fma(below + above, wz, fma(south + north, wy,
//       fma(west + east, wx, centre * -2 (wx + wy + wz))))
// Every rung rounds in this order, so all give the same bits. Its kernel is laplacian_<rung>.
struct LaplacianJob {
  Rung rung;
  Element type;
  Grid grid;
  int rows_per_thread;  // from `tiled` to `subdomains`: 1, 2, 4, 8 or 16
  int subdomain_rows;   // a multiple of 16
  Memory input, output;
  int dies = 1;  // as in DeviceInfo
};

// output[m, n] = activations[m, k] x weights[n, k]^T, all row-major.
struct GemmShape {
  int m, n, k;
};

inline constexpr int max_split_k = 8;

struct GemmTile {
  int m = 0, n = 0, k = 0;
  int stages = 0;
  int split_k = 0;
  int prefetch = 0;  // tiles of weights, beyond the stages, that an overlapping launch sends to L2

  bool operator==(const GemmTile&) const = default;
};

struct GemmOptions {
  bool cache_hints = true;  // mark the weights as read once
  bool overlap = true;      // fetch the first weights while the previous kernel drains (Hopper)
  bool copy_engine = true;  // load by TMA where there is one, else as on Ampere
};

struct GemmJob {
  Element type;
  GemmShape shape;
  Memory activations, weights, output;
};

// The type of a GEMM's output, from that of its inputs.
constexpr Element product_type(Element type) {
  if (type == Element::tf32) return Element::f32;
  if (type == Element::f8) return Element::bf16;
  return type == Element::i8 ? Element::i32 : type;
}

}  // namespace memroof::bench
