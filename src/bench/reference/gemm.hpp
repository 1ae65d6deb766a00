#pragma once

// The reference kernels show what a tuned stencil or skinny GEMM attains.

#include <array>
#include <optional>
#include <vector>

#include "bench/results.hpp"
#include "bench/rig.hpp"

namespace memroof::bench::reference {

// The layers of common language models, at the batch sizes of decoding.
inline constexpr std::array<GemmShape, 9> standard_shapes{{{1, 8192, 8192},
                                                           {8, 4096, 4096},
                                                           {16, 8192, 8192},
                                                           {32, 4096, 4096},
                                                           {32, 8192, 8192},
                                                           {32, 28672, 8192},
                                                           {32, 8192, 28672},
                                                           {32, 65536, 8192},
                                                           {64, 8192, 8192}}};

struct GemmRequest {
  std::vector<GemmShape> shapes;
  Element type = Element::f16;
  GemmTile tile;  // with every field at 0, the fastest of several; else those at 0 are filled in
  GemmOptions options;
  bool with_library = true;
  std::optional<int> prefetch;
};

// Checks and times the kernel, and the vendor's library beside it. Throws UserError, before
// anything runs, if a shape or tile is impossible on this device.
GemmResults run_gemm(Rig& rig, const GemmRequest& request);

}  // namespace memroof::bench::reference
