#include "model/gemm/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "support/error.hpp"
#include "support/units.hpp"

namespace memroof::model {
namespace {

using Choices = std::vector<std::int64_t>;
using TileSizes = std::array<std::int64_t, 3>;

constexpr std::int64_t most_skinny_rows = 64;

// Powers of two from `least`, up to `most` or the first that covers `extent`.
Choices sizes_covering(std::int64_t extent, std::int64_t least, std::int64_t most) {
  Choices sizes{least};
  while (sizes.back() < std::min(extent, most)) sizes.push_back(2 * sizes.back());
  return sizes;
}

std::vector<TileSizes> usual_tiles(const Gemm& gemm, const Machine& machine) {
  Choices rows = sizes_covering(gemm.m, machine.hardware().traits().least_matrix_rows, 256);
  std::erase_if(rows, [&](std::int64_t m) { return m < std::min(gemm.m, most_skinny_rows); });
  std::vector<TileSizes> tiles;
  for (const std::int64_t m : rows) {
    for (const std::int64_t n : sizes_covering(gemm.n, 32, 256)) {
      for (const std::int64_t k : sizes_covering(gemm.k, 64, 512)) tiles.push_back({m, n, k});
    }
  }
  return tiles;
}

// The least demanding first, so that it wins a tie and is the one that an error speaks of.
std::vector<Tiling> candidates_for(const Gemm& gemm, const TileRequest& request,
                                   const Machine& machine) {
  const Choices stages = request.stages ? Choices{*request.stages} : Choices{2, 3, 4, 6, 8};
  const Choices splits =
      request.split_k || request.tile ? Choices{request.split_k.value_or(1)} : Choices{1, 2, 4, 8};
  const auto tiles = request.tile ? std::vector{*request.tile} : usual_tiles(gemm, machine);
  std::vector<Tiling> candidates;
  for (const std::int64_t split : splits) {
    for (const std::int64_t depth : stages) {
      for (const auto& [m, n, k] : tiles)
        candidates.push_back({m, n, k, depth, split, request.a_reuse});
    }
  }
  if (request.tile && !request.stages) {
    const auto [m, n, k] = *request.tile;
    candidates.push_back({m, n, k, 1, splits.front(), request.a_reuse});
  }
  return candidates;
}

void add_gemm_notes(const Machine& machine, GemmRanking& ranking) {
  const TilePrediction& best = ranking.tilings.front();
  if (best.has_narrow_loads()) {
    ranking.notes.push_back(fmt::format(
        "Each thread loads only {:g} bytes of the smaller tile, short of one whole 16-byte load. "
        "That costs more than is predicted here: raise the tile's K.",
        *best.load_bytes_per_thread));
  }
  if (!machine.caches().empty() && best.traffic.unique_bytes <= machine.caches().back().bytes) {
    ranking.notes.push_back(fmt::format(
        "The matrices ({}) fit in the {}. The prediction is for weights that come from HBM, as a "
        "whole model's do; timed alone in a loop, the kernel can be faster.",
        support::format_bytes(best.traffic.unique_bytes), machine.caches().back().name));
  }
  const devices::Vendor& vendor = machine.hardware().traits();
  if (!vendor.gemm_costs.empty() && machine.hardware().arch != vendor.gemm_fitted_arch) {
    ranking.notes.push_back(fmt::format("The kernel's fixed costs are those that were found on {}.",
                                        vendor.gemm_fitted_device));
  }
  if (ranking.gemm.m > most_skinny_rows) {
    ranking.notes.emplace_back(
        "The model was checked for M up to 64. Beyond that it assumes that the cache serves every "
        "repeated load, and that arithmetic runs at its peak.");
  }
}

}  // namespace

GemmRanking rank_tilings(const Gemm& gemm, const TileRequest& request, const Machine& machine) {
  const GemmModel model(gemm, machine);
  GemmRanking ranking{.gemm = gemm,
                      .device = machine.hardware().name,
                      .tile_was_given = request.tile.has_value(),
                      .units = model.units(),
                      .hbm_bytes_per_s = model.hbm_bytes_per_s(),
                      .bandwidth_source = machine.bandwidth_source(),
                      .idle_latency_ns = machine.latency_ns_with(0),
                      .latency_source = machine.latency_source()};
  if (const auto& peak = machine.hardware().hbm_peak) ranking.peak_bytes_per_s = peak->value;

  const std::vector<Tiling> candidates = candidates_for(gemm, request, machine);
  for (const Tiling& tiling : candidates) {
    if (model.obstacle(tiling).empty()) ranking.tilings.push_back(model.predict(tiling));
  }
  if (ranking.tilings.empty()) {
    const Tiling& least = request.tile ? candidates.back() : candidates.front();
    throw support::UserError(fmt::format("{} {},{},{} cannot run: {}",
                                         request.tile ? "tile" : "even tile", least.m, least.n,
                                         least.k, model.obstacle(least)));
  }
  if (!std::ranges::all_of(ranking.tilings, &TilePrediction::has_narrow_loads)) {
    std::erase_if(ranking.tilings, std::mem_fn(&TilePrediction::has_narrow_loads));
  }
  std::ranges::stable_sort(ranking.tilings, {}, &TilePrediction::time_ns);
  add_gemm_notes(machine, ranking);
  return ranking;
}

}  // namespace memroof::model
