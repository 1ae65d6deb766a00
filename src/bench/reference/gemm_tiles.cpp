#include "bench/reference/gemm_tiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "devices/properties.hpp"
#include "model/gemm/ranking.hpp"
#include "support/error.hpp"

namespace memroof::bench::reference {
namespace {

bool power_of_two_in(int value, int least, int most) {
  return value >= least && value <= most && std::has_single_bit(static_cast<unsigned>(value));
}

// `tile` with the request's fields in place of its own, and the others made to suit them.
GemmTile adapted(GemmTile tile, const GemmShape& shape, const GemmRequest& request,
                 const GemmOptions& options) {
  const GemmTile& asked = request.tile;
  if (asked.m != 0) {
    if (!power_of_two_in(asked.m, 8, 64) || !power_of_two_in(asked.n, 32, 256) ||
        !power_of_two_in(asked.k, 64, 1024)) {
      throw support::UserError(
          "--tile takes three powers of two: M from 8 to 64, N from 32 to 256 and K from 64 to "
          "1024");
    }
    // As many of the new tiles as hold the same weights.
    const auto as_many = [&](int tiles) {
      return (tiles * tile.n * tile.k - 1 + asked.n * asked.k) / (asked.n * asked.k);
    };
    tile = {asked.m,      asked.n,
            asked.k,      std::clamp(as_many(tile.stages), 2, 16),
            tile.split_k, as_many(tile.prefetch)};
  }
  const int steps = (shape.k - 1) / tile.k + 1;
  if (asked.split_k > steps) {
    throw support::UserError(fmt::format(
        "K = {} makes only {} tiles of {}; choose a smaller --split-k", shape.k, steps, tile.k));
  }
  tile.split_k = asked.split_k != 0 ? asked.split_k : std::min(tile.split_k, steps);
  if (asked.stages != 0) tile.stages = asked.stages;
  tile.prefetch = options.overlap ? request.prefetch.value_or(tile.prefetch) : 0;
  return tile;
}

}  // namespace

std::optional<GemmTile> modelled_tile(const DeviceInfo& device, const GemmShape& shape) {
  if (matrix_instruction(device.arch, Element::f16).builtin.empty()) return std::nullopt;
  const model::Machine machine(
      devices::resolve({"amd",
                        device.board_name,
                        device.arch,
                        {{devices::property::compute_units, device.compute_units}}}),
      std::nullopt);
  constexpr DataType type = type_of(Element::f16);
  try {
    const model::Tiling best =
        model::rank_tilings({shape.m, shape.n, shape.k, type, type, type}, {}, machine)
            .tilings.front()
            .tiling;
    return GemmTile{static_cast<int>(best.m), static_cast<int>(best.n), static_cast<int>(best.k),
                    static_cast<int>(best.stages), static_cast<int>(best.split_k)};
  } catch (const support::UserError&) {
    return std::nullopt;  // the model lacks a figure of this GPU
  }
}

std::vector<GemmTile> candidate_tiles(const Backend& device, const GemmShape& shape,
                                      const GemmRequest& request) {
  const GemmOptions options = device.usable(request.options);
  const auto lds_bytes = [&](const GemmTile& tile) { return device.lds_bytes_for(tile, options); };
  std::vector<GemmTile> offered = device.tiles_to_try(shape);
  if (const auto modelled = modelled_tile(device.info(), shape)) offered = {*modelled};
  if (request.tile != GemmTile{}) offered.resize(1);

  std::vector<GemmTile> tiles;
  GemmTile tile;
  for (const GemmTile& offer : offered) {
    tile = adapted(offer, shape, request, options);
    while (request.tile.stages == 0 && tile.stages > 1 && lds_bytes(tile) > device.info().lds_bytes)
      --tile.stages;
    if (lds_bytes(tile) <= device.info().lds_bytes && std::ranges::count(tiles, tile) == 0)
      tiles.push_back(tile);
  }
  if (!tiles.empty()) return tiles;
  throw support::UserError(
      fmt::format("tile {},{},{} with --stages {} needs {} KiB of shared memory, but {} gives a "
                  "block {} KiB; choose a smaller tile or fewer stages",
                  tile.m, tile.n, tile.k, tile.stages, lds_bytes(tile) >> 10, device.info().name,
                  device.info().lds_bytes >> 10));
}

// A glance at all of them, and then a closer look at the leaders.
GemmTile fastest_tile(std::vector<GemmTile> tiles,
                      const std::function<double(const GemmTile&, int samples)>& seconds) {
  const auto keep_best = [&](std::size_t count, int samples) {
    if (tiles.size() <= count) return;
    std::multimap<double, GemmTile> by_time;
    for (const GemmTile& tile : tiles) by_time.emplace(seconds(tile, samples), tile);
    tiles.clear();
    for (auto best = by_time.begin(); tiles.size() < count; ++best) tiles.push_back(best->second);
  };
  keep_best(8, 3);
  keep_best(1, 15);
  return tiles.front();
}

}  // namespace memroof::bench::reference
