#include <algorithm>
#include <map>
#include <set>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {
namespace {

using ProcessFigure = std::optional<double> (*)(const ProcessResult&);

Known<RankSpread> spread_over_ranks(const std::vector<ProcessResult>& processes,
                                    std::string_view why_not, ProcessFigure figure_of) {
  std::map<std::int64_t, double> by_rank;
  double sum = 0;
  for (const ProcessResult& process : processes) {
    if (!process.rank) continue;
    const bool idle = process.launches + process.transfers == 0;
    const auto figure = idle ? std::optional(0.0) : figure_of(process);
    if (!figure) return Unknown(why_not);
    by_rank[*process.rank] += *figure;
    sum += *figure;
  }
  const auto [least, most] =
      std::ranges::minmax_element(by_rank, {}, &decltype(by_rank)::value_type::second);
  const double mean = sum / static_cast<double>(by_rank.size());
  RankSpread spread{least->second, mean, most->second, least->first, most->first};
  if (mean > 0) spread.excess_pct = 100 * (most->second / mean - 1);
  return spread;
}

}  // namespace

std::optional<Imbalance> imbalance_of(const std::vector<ProcessResult>& processes) {
  std::set<std::int64_t> ranks;
  for (const ProcessResult& process : processes) {
    if (process.rank) ranks.insert(*process.rank);
  }
  if (ranks.size() < 2) return std::nullopt;
  Imbalance imbalance{.ranks = ranks.size()};
  imbalance.launches = spread_over_ranks(processes, "", [](const ProcessResult& process) {
    return std::optional(static_cast<double>(process.launches));
  });
  imbalance.busy_ns = spread_over_ranks(
      processes, "not every rank has times",
      [](const ProcessResult& process) { return std::optional<double>(process.busy_ns); });
  imbalance.hbm_bytes = spread_over_ranks(
      processes, "not every rank has HBM traffic", [](const ProcessResult& process) {
        return process.hbm ? std::optional<double>(process.hbm->bytes) : std::nullopt;
      });
  return imbalance;
}

}  // namespace memroof::analysis::summary
