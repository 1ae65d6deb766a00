#include "devices/ceilings.hpp"

#include <algorithm>
#include <cmath>

namespace memroof::devices {

std::string_view name_of(Pipe pipe) { return pipe == Pipe::vector ? "vector" : "matrix"; }

std::optional<double> level_ceiling(const Ceilings& ceilings, Level level) {
  const auto found = std::ranges::find(ceilings.levels, level, &LevelCeiling::level);
  if (found == ceilings.levels.end()) return std::nullopt;
  return found->bytes_per_s.value;
}

std::optional<double> compute_ceiling(const Ceilings& ceilings, std::string_view type, Pipe pipe) {
  for (const ComputeCeiling& ceiling : ceilings.compute) {
    if (ceiling.type == type && ceiling.pipe == pipe) return ceiling.operations_per_s.value;
  }
  return std::nullopt;
}

double rate_at(const std::vector<RateAtSize>& by_size, double bytes) {
  const auto above = std::ranges::lower_bound(by_size, bytes, {}, &RateAtSize::bytes);
  if (above == by_size.end()) return by_size.back().bytes_per_s.value;
  if (above == by_size.begin()) return above->bytes_per_s.value;
  const RateAtSize& below = *std::prev(above);
  const auto seconds = [](const RateAtSize& at) { return at.bytes / at.bytes_per_s.value; };
  return bytes / std::lerp(seconds(below), seconds(*above),
                           (bytes - below.bytes) / (above->bytes - below.bytes));
}

std::optional<double> hbm_ceiling(const Ceilings& ceilings, double read_share, double bytes) {
  const MixCeiling* below = nullptr;
  const MixCeiling* above = nullptr;
  for (const MixCeiling& mix : ceilings.hbm_mixes) {
    if (mix.read_share <= read_share && (!below || mix.read_share > below->read_share))
      below = &mix;
    if (mix.read_share > read_share && (!above || mix.read_share < above->read_share)) above = &mix;
  }
  if (!below && !above) return level_ceiling(ceilings, Level::hbm);
  if (!below || !above) return rate_at((below ? below : above)->by_size, bytes);
  // Running the two mixes in turn gives any share between them, and their times add.
  const double weight = (read_share - below->read_share) / (above->read_share - below->read_share);
  return 1 /
         std::lerp(1 / rate_at(below->by_size, bytes), 1 / rate_at(above->by_size, bytes), weight);
}

Ceilings merged(const Ceilings& older, Ceilings newer) {
  const auto keep = [&](auto part, std::string_view key) {
    if (!(newer.*part).empty()) return;
    newer.*part = older.*part;
    for (const auto& reason : older.unknown) {
      if (reason.first.substr(0, reason.first.find('.')) == key) newer.unknown.insert(reason);
    }
  };
  keep(&Ceilings::levels, "levels");
  keep(&Ceilings::hbm_mixes, "hbm_mixes");
  keep(&Ceilings::compute, "compute");
  keep(&Ceilings::working_sets, "working_sets");
  keep(&Ceilings::latencies, "latencies");
  keep(&Ceilings::latency_by_working_set, "latency_by_working_set");
  keep(&Ceilings::latency_curves, "latency_curves");
  keep(&Ceilings::transfers, "transfers");
  return newer;
}

}  // namespace memroof::devices
