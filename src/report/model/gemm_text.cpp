#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/model/facts.hpp"
#include "report/model/model_report.hpp"
#include "report/numbers.hpp"
#include "report/terminal/table.hpp"
#include "support/units.hpp"

namespace memroof::report::model_text {
namespace {

std::string tile_name(const model::Tiling& tiling) {
  return fmt::format("{},{},{}", tiling.m, tiling.n, tiling.k);
}

std::string share_pct(double share) { return format_tenths_pct(100 * share); }

std::string limit_advice(const model::TilePrediction& tile) {
  const char* idle_units = tile.unit_utilisation < 0.9
                               ? " Some units are idle: a smaller N or --split-k uses them."
                               : "";
  switch (tile.limit) {
    case model::Limit::issue:
      return fmt::format(
          "issue: each iteration's work delays the next loads, and more stages will not help.{}",
          idle_units);
    case model::Limit::buffer:
      return fmt::format(
          "buffer: every stage already waits for memory. Add stages or enlarge the tile.{}",
          idle_units);
    case model::Limit::l1:
      return fmt::format(
          "L1 (TCP): it is full of waiting loads, and more stages will not help. A larger N or "
          "--a-reuse gives more of it to the weights.{}",
          idle_units);
    case model::Limit::l2:
      return "L2: the workgroups load A again too often. Raise N or --a-reuse.";
    case model::Limit::hbm:
      break;
  }
  return "HBM: enough bytes are in flight to saturate it.";
}

std::string tiling_facts(const model::GemmRanking& ranking, const model::TilePrediction& tile) {
  const model::TileTraffic& traffic = tile.traffic;
  const auto of_peak = ranking.peak_bytes_per_s
                           ? fmt::format(", {} of the peak", format_pct(100 * tile.bytes_per_s /
                                                                        *ranking.peak_bytes_per_s))
                           : "";
  std::string text =
      fact("Predicted", fmt::format("{} at {}{}", support::format_time(tile.time_ns),
                                    support::format_rate(tile.bytes_per_s), of_peak)) +
      fact("Binding limit", limit_advice(tile)) +
      fact("Workgroups",
           fmt::format("{:.0f} on {:.0f} units ({} used), up to {:.0f} on each, in {:.0f} round{}",
                       traffic.workgroups, ranking.units, format_pct(100 * tile.unit_utilisation),
                       tile.resident_workgroups, tile.rounds, tile.rounds == 1 ? "" : "s")) +
      fact("In flight", fmt::format("{} a unit at a latency of {:.0f} ns",
                                    support::format_bytes(tile.flight.bytes), tile.latency_ns)) +
      fact("Tiles allowed by", fmt::format("issue {:.2f}, buffers {:.2f}{}",
                                           tile.flight.issue_depth, tile.flight.buffer_depth,
                                           tile.most_matrix_efficiency
                                               ? fmt::format(", L1 {:.2f}", tile.flight.l1_depth)
                                               : "")) +
      fact("TCP efficiency",
           share_pct(traffic.tcp_efficiency()) + " of the bytes in flight are weights") +
      fact("Loaded", fmt::format("{} through L1, of which {} is unique",
                                 support::format_bytes(traffic.loaded_bytes),
                                 share_pct(traffic.reuse_efficiency())));
  if (tile.load_bytes_per_thread) {
    text += fact("Least load width", fmt::format("{:g} bytes a thread; 16 make a whole load",
                                                 *tile.load_bytes_per_thread));
  }
  return text;
}

std::string ranking_table(const model::GemmRanking& ranking, std::size_t rows, const Style& style) {
  Table table({{"Tile", Align::left},
               {"Stages"},
               {"Split-K"},
               {"Workgroups"},
               {"Units used"},
               {"TCP eff."},
               {"Time"},
               {"GB/s"},
               {"Limit", Align::left}});
  for (std::size_t row = 0; row < rows; ++row) {
    const model::TilePrediction& tile = ranking.tilings[row];
    table.add(
        {tile_name(tile.tiling), std::to_string(tile.tiling.stages),
         std::to_string(tile.tiling.split_k), fmt::format("{:.0f}", tile.traffic.workgroups),
         format_pct(100 * tile.unit_utilisation), share_pct(tile.traffic.tcp_efficiency()),
         support::format_time(tile.time_ns),
         support::format_count(static_cast<std::uint64_t>(std::round(tile.bytes_per_s / 1e9))),
         std::string(name_of(tile.limit))});
  }
  return heading(style, "Ranking", fmt::format("{} of {} that fit", rows, ranking.tilings.size())) +
         table.draw(style);
}

}  // namespace
}  // namespace memroof::report::model_text

namespace memroof::report {

std::string gemm_model_text(const model::GemmRanking& ranking, std::size_t rows,
                            const Style& style) {
  const model::Gemm& gemm = ranking.gemm;
  const model::TilePrediction& best = ranking.tilings.front();
  const bool one_type =
      gemm.activations.name == gemm.weights.name && gemm.weights.name == gemm.output.name;
  const std::string types = one_type ? std::string(gemm.weights.name)
                                     : fmt::format("{} x {} -> {}", gemm.activations.name,
                                                   gemm.weights.name, gemm.output.name);
  std::string text =
      style.paint(fmt::format("GEMM {} x {} x {} {}, on {}", gemm.m, gemm.n, gemm.k, types,
                              support::printable(ranking.device)),
                  Tone::strong) +
      "\n" + model_text::fact("Least traffic", support::format_bytes(best.traffic.unique_bytes)) +
      model_text::fact("HBM", fmt::format("{} ({}), {:.0f} ns when idle ({})",
                                          support::format_rate(ranking.hbm_bytes_per_s),
                                          ranking.bandwidth_source, ranking.idle_latency_ns,
                                          ranking.latency_source)) +
      heading(
          style, ranking.tile_was_given ? "This tile" : "The best tile",
          fmt::format(
              "--tile {} --stages {} --split-k {}{}", model_text::tile_name(best.tiling),
              best.tiling.stages, best.tiling.split_k,
              best.tiling.a_reuse > 1 ? fmt::format(" --a-reuse {}", best.tiling.a_reuse) : "")) +
      model_text::tiling_facts(ranking, best);
  rows = std::min(rows, ranking.tilings.size());
  if (rows > 1) text += model_text::ranking_table(ranking, rows, style);
  return text + model_text::remarks(ranking.notes);
}

}  // namespace memroof::report
