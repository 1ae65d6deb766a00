#include "devices/plateaus.hpp"

#include <algorithm>
#include <numeric>

namespace memroof::devices {
namespace {

constexpr double flat_within = 1.12;   // fastest over slowest, along one plateau
constexpr double levels_differ = 1.2;  // the least step from one level to the next
constexpr std::size_t min_plateau_points = 3;
constexpr double largest_l1_bytes = 512 << 10;
// Blocks may fall so that each compute unit rereads only its own part of a larger working set.
constexpr double furthest_l1_bytes = 2 << 20;

struct FlatRun {
  std::size_t first, last;
};

std::size_t median_point(const std::vector<SweepPoint>& sweep, FlatRun stretch) {
  std::vector<std::size_t> points(stretch.last - stretch.first + 1);
  std::iota(points.begin(), points.end(), stretch.first);
  std::ranges::sort(points, {}, [&](std::size_t point) { return sweep[point].speed; });
  return points[points.size() / 2];
}

FlatRun flat_from(const std::vector<SweepPoint>& sweep, std::size_t first) {
  double fastest = sweep[first].speed;
  double slowest = fastest;
  std::size_t end = first + 1;
  for (; end < sweep.size(); ++end) {
    fastest = std::max(fastest, sweep[end].speed);
    slowest = std::min(slowest, sweep[end].speed);
    if (fastest > flat_within * slowest) break;
  }
  return {first, end - 1};
}

std::vector<FlatRun> flat_stretches(const std::vector<SweepPoint>& sweep) {
  const auto speed = [&](FlatRun stretch) { return sweep[median_point(sweep, stretch)].speed; };
  std::vector<FlatRun> stretches;
  for (std::size_t first = 0; first < sweep.size(); ++first) {
    const FlatRun flat = flat_from(sweep, first);
    if (flat.last - first + 1 < min_plateau_points) continue;
    if (!stretches.empty() && speed(stretches.back()) < levels_differ * speed(flat)) {
      stretches.back().last = flat.last;
    } else {
      stretches.push_back(flat);
    }
    first = flat.last;
  }
  return stretches;
}

}  // namespace

std::vector<std::size_t> sweep_sizes(std::size_t largest_bytes) {
  const std::size_t limit = std::min(largest_bytes, std::size_t{2} << 30);
  std::vector<std::size_t> sizes;
  for (std::size_t bytes = 8 << 10; bytes <= limit; bytes *= 2) {
    sizes.push_back(bytes);
    if (bytes / 2 * 3 <= limit) sizes.push_back(bytes / 2 * 3);
  }
  return sizes;
}

std::vector<Plateau> find_plateaus(const std::vector<SweepPoint>& sweep, SweepLimits limits) {
  using enum Level;
  std::vector<Plateau> plateaus;
  const auto has = [&](Level level) {
    return std::ranges::find(plateaus, level, &Plateau::level) != plateaus.end();
  };
  std::vector<FlatRun> caches = flat_stretches(sweep);
  // A stretch that runs on to the end is memory, or a cache whose end was not seen.
  const auto memory = std::ranges::find_if(caches, [&](FlatRun stretch) {
    return sweep[median_point(sweep, stretch)].speed < levels_differ * sweep.back().speed;
  });
  caches.erase(memory, caches.end());
  const auto is_before_l2 = [&](FlatRun stretch) {
    const double end_bytes = sweep[stretch.last].bytes;
    if (end_bytes <= largest_l1_bytes) return true;
    if (end_bytes > furthest_l1_bytes) return false;
    if (limits.l2_bytes > 0) return end_bytes < limits.l2_bytes / 4;
    const bool larger_cache_follows = sweep[caches.back().last].bytes > furthest_l1_bytes;
    return larger_cache_follows && (stretch.first == 0 || !limits.may_have_last_level);
  };
  for (const FlatRun stretch : caches) {
    const std::size_t typical = median_point(sweep, stretch);
    if (is_before_l2(stretch)) {
      if (!has(l1)) plateaus.push_back({l1, typical, stretch.last});
    } else if (!has(l2)) {
      plateaus.push_back({l2, typical, stretch.last});
    } else if (limits.may_have_last_level && !has(last_level)) {
      plateaus.push_back({last_level, typical, stretch.last});
    }
  }
  if (limits.reaches_hbm && !sweep.empty()) {
    plateaus.push_back({hbm, sweep.size() - 1, sweep.size() - 1});
  }
  return plateaus;
}

void mend_cache_levels(Ceilings& ceilings) {
  using enum Level;
  const auto stored = std::ranges::find(ceilings.levels, l2, &LevelCeiling::level);
  if (stored == ceilings.levels.end() || !stored->capacity_bytes) return;
  std::vector<SweepPoint> sweep;
  sweep.reserve(ceilings.working_sets.size());
  for (const auto& [bytes, rate] : ceilings.working_sets) sweep.push_back({bytes, rate.value});
  const auto plateaus =
      find_plateaus(sweep, {false, level_ceiling(ceilings, last_level).has_value()});
  const auto found = std::ranges::find(plateaus, l2, &Plateau::level);
  if (found == plateaus.end() || *stored->capacity_bytes > furthest_l1_bytes ||
      sweep[found->last].bytes <= furthest_l1_bytes) {
    return;
  }
  std::erase_if(ceilings.levels,
                [](const LevelCeiling& each) { return each.level != hbm && each.level != lds; });
  for (const Plateau& plateau : plateaus) {
    ceilings.levels.push_back({plateau.level, ceilings.working_sets[plateau.typical].bytes_per_s,
                               sweep[plateau.last].bytes});
    ceilings.unknown.erase("levels." + std::string(name_of(plateau.level)));
  }
  std::ranges::sort(ceilings.levels, listed_before, &LevelCeiling::level);
}

}  // namespace memroof::devices
