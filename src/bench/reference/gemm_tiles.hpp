#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "bench/reference/gemm.hpp"

namespace memroof::bench::reference {

// The tiling that `model gemm` ranks first, on a CDNA GPU that the datasheets describe.
std::optional<GemmTile> modelled_tile(const DeviceInfo& device, const GemmShape& shape);

// The request's own tile, completed; or, if it names no part of one, those worth trying.
// Throws UserError if the request's tile is impossible.
std::vector<GemmTile> candidate_tiles(const Backend& device, const GemmShape& shape,
                                      const GemmRequest& request);

// `seconds` gives a tile's median time over some samples.
GemmTile fastest_tile(std::vector<GemmTile> tiles,
                      const std::function<double(const GemmTile&, int samples)>& seconds);

}  // namespace memroof::bench::reference
