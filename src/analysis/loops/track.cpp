#include "analysis/loops/track.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace memroof::analysis::loops {
namespace {

// A kind alone, or a kind after another.
using Anchor = std::uint64_t;

template <typename Visit>
void for_each_anchor(const Track& track, Visit visit) {
  for (Position at = 0; at < track.size(); ++at) {
    if (track.kind(at) == Track::taken) continue;
    visit(Anchor{Track::taken} << 32 | track.kind(at), at);
    if (at > 0 && track.kind(at - 1) != Track::taken)
      visit(Anchor{track.kind(at - 1)} << 32 | track.kind(at), at);
  }
}

struct Rhythm {
  Position last = 0;
  Position last_gap = 0;
  Position count = 0;
  Position regular_count = 0;
  double regular_ns = 0;  // in gaps about as long as the one before
};

std::vector<Anchor> most_regular(const Track& track) {
  constexpr std::size_t most_anchors = 12;
  constexpr int most_of_one_frequency = 2;
  std::unordered_map<Anchor, Rhythm> rhythms;
  for_each_anchor(track, [&](Anchor anchor, Position at) {
    Rhythm& rhythm = rhythms[anchor];
    const Part gap{rhythm.last, at};
    rhythm.last = at;
    if (rhythm.count++ == 0) return;
    const auto [least, most] = std::minmax({gap.size(), rhythm.last_gap});
    rhythm.last_gap = gap.size();
    if (least == 0 || most - least > most / 3 || !track.is_free(gap)) return;
    // The first gap has none before it to vouch for it, and is a third of a loop of three steps.
    rhythm.regular_ns += track.time_ns(gap) * (rhythm.regular_count++ == 0 ? 2 : 1);
  });
  std::vector<std::pair<Anchor, Rhythm>> ranked(rhythms.begin(), rhythms.end());
  std::erase_if(ranked, [](const auto& entry) { return entry.second.regular_count == 0; });
  std::ranges::sort(ranked, std::greater{}, [](const auto& entry) {
    return std::pair(entry.second.regular_ns, entry.first);
  });
  // A step's layers and the step itself must both be tried, so no frequency takes all the places.
  std::map<long, int> of_frequency;
  std::vector<Anchor> anchors;
  for (const auto& [anchor, rhythm] : ranked) {
    if (anchors.size() == most_anchors) break;
    if (++of_frequency[std::lround(2 * std::log2(rhythm.regular_count))] <= most_of_one_frequency)
      anchors.push_back(anchor);
  }
  return anchors;
}

}  // namespace

Track::Track(Sequence sequence) : sequence_(std::move(sequence)) { add_up(); }

void Track::take(const std::vector<Part>& steps) {
  for (const Part step : steps) {
    std::fill_n(sequence_.kinds.begin() + step.first, step.size(), taken);
  }
  add_up();
}

void Track::add_up() {
  time_before_ns_.resize(size() + 1);
  taken_before_.resize(size() + 1);
  std::ranges::fill(counts_, 0);
  for (Position at = 0; at < size(); ++at) {
    const bool is_taken = kind(at) == taken;
    time_before_ns_[at + 1] = time_before_ns_[at] + (is_taken ? 0 : sequence_.times_ns[at]);
    taken_before_[at + 1] = taken_before_[at] + (is_taken ? 1 : 0);
    if (is_taken) continue;
    if (kind(at) >= counts_.size()) counts_.resize(kind(at) + 1);
    ++counts_[kind(at)];
  }
}

std::vector<std::vector<Position>> find_anchors(const Track& track) {
  const std::vector<Anchor> anchors = most_regular(track);
  std::vector<std::vector<Position>> positions(anchors.size());
  for_each_anchor(track, [&](Anchor anchor, Position at) {
    const auto found = std::ranges::find(anchors, anchor);
    if (found != anchors.end()) positions[found - anchors.begin()].push_back(at);
  });
  return positions;
}

}  // namespace memroof::analysis::loops
