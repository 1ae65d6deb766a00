// From an anchor's positions to the steps of a loop.

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "analysis/loops/track.hpp"

namespace memroof::analysis::loops {
namespace {

// Compares parts of the track with a typical step, whatever the order of their launches.
class Likeness {
 public:
  Likeness(const Track& track, Part typical)
      : track_(track), typical_(typical), wanted_(track.counts().size()), seen_(wanted_.size()) {
    for (const auto kind : track.kinds(typical)) ++wanted_[kind];
  }

  // A step may swap half of its kernels for other variants, and may end in a log.
  bool is_step(Part part) {
    constexpr Position longest_log = 8;
    const Position size = typical_.size();
    return part.size() <= size + std::max(size, longest_log) && 2 * shared(part) >= size;
  }
  // For a part whose ends are only guessed.
  bool is_surely_step(Part part) { return 5 * shared(part) >= 4 * typical_.size(); }

  [[nodiscard]] std::size_t kinds() const {
    return wanted_.size() - static_cast<std::size_t>(std::ranges::count(wanted_, 0));
  }
  // In the whole track.
  [[nodiscard]] double launches_of_its_kinds() const {
    double launches = 0;
    for (std::size_t kind = 0; kind < wanted_.size(); ++kind) {
      if (wanted_[kind] > 0) launches += track_.counts()[kind];
    }
    return launches;
  }

 private:
  Position shared(Part part) {
    if (!track_.is_free(part)) return 0;
    Position count = 0;
    for (const auto kind : track_.kinds(part)) count += ++seen_[kind] <= wanted_[kind] ? 1 : 0;
    for (const auto kind : track_.kinds(part)) seen_[kind] = 0;
    return count;
  }

  const Track& track_;
  Part typical_;
  std::vector<Position> wanted_;
  std::vector<Position> seen_;
};

// A graph launch is never cut in two.
void keep_graphs_whole(const Track& track, std::vector<Position>& cuts) {
  Position last_cut = 0;
  Position last_result = 0;
  for (Position& cut : cuts) {
    Position at = cut;
    while (at > last_cut && track.joined(at)) --at;
    if (at == last_cut) at = last_result;
    last_cut = cut;
    cut = last_result = at;
  }
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
}

// The middle one of the parts whose length is regular and holds the most time.
std::optional<Part> typical_part(const Track& track, const std::vector<Position>& cuts) {
  struct Tally {
    double time_ns = 0;
    std::size_t count = 0;
  };
  const auto for_regular_parts = [&](auto visit) {
    for (std::size_t at = 2; at < cuts.size(); ++at) {
      const Part part{cuts[at - 1], cuts[at]};
      const auto [least, most] = std::minmax({part.size(), cuts[at - 1] - cuts[at - 2]});
      if (most - least <= most / 3 && track.is_free(part)) visit(part);
    }
  };
  std::map<Position, Tally> by_size;
  for_regular_parts([&](Part part) {
    Tally& tally = by_size[part.size()];
    tally = {tally.time_ns + track.time_ns(part), tally.count + 1};
  });
  if (by_size.empty()) return std::nullopt;
  const auto best = *std::ranges::max_element(
      by_size, {}, [](const auto& entry) { return entry.second.time_ns; });
  std::optional<Part> middle;
  std::size_t passed = 0;
  for_regular_parts([&](Part part) {
    if (part.size() == best.first && passed++ == best.second.count / 2) middle = part;
  });
  return middle;
}

// How far before its anchor a step begins. A loop's first step is often unlike the others, but its
// last is whole: so steps end where the launches after the last anchor stop being typical.
Position lead_of_anchor(const Track& track, const std::vector<Position>& anchors, Part typical,
                        Likeness& likeness) {
  auto last = std::ranges::lower_bound(anchors, typical.end);
  while (last + 1 != anchors.end() && likeness.is_step({*last, *(last + 1)})) ++last;
  const auto usual = track.kinds(typical);
  const auto rest = track.kinds({*last, track.size()});
  const auto same = static_cast<Position>(std::ranges::mismatch(usual, rest).in1 - usual.begin());
  return same == 0 ? 0 : typical.size() - same;
}

std::vector<Part> steps_between(const Track& track, const std::vector<Position>& cuts, Part typical,
                                Likeness& likeness) {
  std::vector<Part> steps;
  const auto is_whole_step = [&](Part part) {
    return !track.joined(part.first) && !track.joined(part.end) && likeness.is_surely_step(part);
  };
  // The first step of a run may lack its anchor, and the last has none after it.
  const auto add_ends_of = [&](Part other, bool after_cut, bool before_cut) {
    const Position size = typical.size();
    if (after_cut && other.size() >= size && is_whole_step({other.first, other.first + size})) {
      steps.push_back({other.first, other.first + size});
      other.first += size;
    }
    if (before_cut && other.size() >= size && is_whole_step({other.end - size, other.end})) {
      steps.push_back({other.end - size, other.end});
    }
  };
  add_ends_of({0, cuts.front()}, false, true);
  for (std::size_t at = 1; at < cuts.size(); ++at) {
    const Part part{cuts[at - 1], cuts[at]};
    if (likeness.is_step(part)) {
      steps.push_back(part);
    } else {
      add_ends_of(part, true, true);
    }
  }
  add_ends_of({cuts.back(), track.size()}, true, false);
  return steps;
}

// Drops the steps that stand alone, and returns the longest run of the others.
Part keep_runs(std::vector<Part>& steps) {
  Part longest;
  std::size_t kept = 0;
  for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
    for (end = first + 1; end < steps.size() && steps[end].first == steps[end - 1].end;) ++end;
    if (end - first == 1) continue;
    const Part run{steps[first].first, steps[end - 1].end};
    if (run.size() > longest.size()) longest = run;
    for (std::size_t at = first; at < end; ++at) steps[kept++] = steps[at];
  }
  steps.resize(kept);
  return longest;
}

// Bets, launch by launch, that what followed the same three kernels last time follows again. In a
// random sequence the odds of ever winning n bits are 2^-n, for each place at which one could
// begin.
bool is_beyond_chance(const Track& track, Part run) {
  constexpr double margin_bits = 12;
  constexpr Position most_launches = 100'000;
  constexpr int context_kinds = 3;
  constexpr int bits_of_a_kind = 64 / context_kinds;
  double launches = 0;
  for (const Position count : track.counts()) launches += count;
  std::unordered_map<std::uint64_t, std::uint32_t> successors;
  std::uint64_t context = 0;
  double bits = 0;
  for (const auto kind :
       track.kinds({run.first, run.first + std::min(run.size(), most_launches)})) {
    const auto [successor, is_new] = successors.try_emplace(context, kind);
    const double chance = track.counts()[kind] / launches;
    if (!is_new) bits += std::log2(0.25 + (successor->second == kind ? 0.75 / chance : 0));
    if (bits >= std::log2(launches) + margin_bits) return true;
    successor->second = kind;
    context = ((context << bits_of_a_kind) ^ kind) & (UINT64_MAX >> 1);
  }
  return false;
}

// A short program, or one with a single kernel, cannot win that bet. It must be plainly a loop.
bool is_plain(const Track& track, const std::vector<Part>& steps, const Likeness& likeness) {
  constexpr double fewest_launches = 6;
  constexpr double least_share = 0.8;
  double launches = steps.front().size();
  double repeats = 0;
  for (std::size_t at = 1; at < steps.size(); ++at) {
    launches += steps[at].size();
    repeats += std::ranges::equal(track.kinds(steps[at]), track.kinds(steps[at - 1])) ? 1 : 0;
  }
  return launches >= fewest_launches &&
         repeats >= least_share * static_cast<double>(steps.size() - 1) &&
         launches >= least_share * likeness.launches_of_its_kinds();
}

}  // namespace

std::optional<Trial> try_anchor(const Track& track, std::vector<Position> anchors, bool declared) {
  keep_graphs_whole(track, anchors);
  const auto typical = typical_part(track, anchors);
  if (!typical) return std::nullopt;
  Likeness likeness(track, *typical);
  if (const Position lead = declared ? 0 : lead_of_anchor(track, anchors, *typical, likeness)) {
    std::erase_if(anchors, [&](Position anchor) { return anchor < lead; });
    for (Position& anchor : anchors) anchor -= lead;
    keep_graphs_whole(track, anchors);
  }
  Trial trial{{steps_between(track, anchors, *typical, likeness), likeness.kinds()}, *typical};
  std::vector<Part>& steps = trial.repetition.steps;
  const Part longest_run = keep_runs(steps);
  if (steps.size() < fewest_steps) return std::nullopt;
  if (!is_beyond_chance(track, longest_run) && !is_plain(track, steps, likeness))
    return std::nullopt;
  for (const Part step : steps) {
    const auto [least, most] = std::minmax({step.size(), typical->size()});
    trial.time_ns += track.time_ns(step) * least / most;
  }
  return trial;
}

}  // namespace memroof::analysis::loops
