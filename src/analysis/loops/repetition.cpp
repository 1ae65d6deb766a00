#include "analysis/loops/repetition.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "analysis/loops/track.hpp"

namespace memroof::analysis::loops {
namespace {

std::vector<Trial> trials_on(const Track& track) {
  std::vector<Trial> trials;
  for (std::size_t list = 0; list < track.declared().size(); ++list) {
    auto trial = try_anchor(track, track.declared()[list], true);
    if (!trial) continue;
    trial->repetition.declared = list;
    trials.push_back(std::move(*trial));
  }
  for (std::vector<Position>& anchors : find_anchors(track)) {
    if (auto trial = try_anchor(track, std::move(anchors), false))
      trials.push_back(std::move(*trial));
  }
  return trials;
}

// For each kind, its launches in those of a few widely spread steps that have any.
struct Census {
  std::map<std::uint32_t, std::vector<Position>> counts;
  std::size_t steps = 0;
};

Census census_of(const Track& track, const Trial& trial) {
  constexpr std::size_t most_steps = 31;
  const auto& steps = trial.repetition.steps;
  Census census{.steps = std::min(most_steps, steps.size())};
  for (std::size_t at = 0; at < census.steps; ++at) {
    // An even stride might meet the same layer each time.
    const std::size_t stride = steps.size() / census.steps;
    const std::size_t step = at * steps.size() / census.steps + at * at * at % most_steps % stride;
    std::map<std::uint32_t, Position> counts;
    for (const auto kind : track.kinds(steps[step])) ++counts[kind];
    for (const auto& [kind, count] : counts) census.counts[kind].push_back(count);
  }
  return census;
}

// What outer steps hold, as a rule, beside their inner steps.
struct Extras {
  std::set<std::uint32_t> kinds;
  double launches = 0;
  double time_ns = 0;
};

Extras extras_of(const Track& track, const Trial& outer, const Trial& inner) {
  Census of_inner = census_of(track, inner);
  Census of_outer = census_of(track, outer);
  Extras extras;
  for (auto& [kind, counts] : of_outer.counts) {
    std::ranges::sort(counts);
    const auto alike =
        static_cast<std::size_t>(std::ranges::count(counts, counts[counts.size() / 2]));
    if (2 * alike > of_outer.steps && 2 * of_inner.counts[kind].size() <= of_inner.steps)
      extras.kinds.insert(kind);
  }
  for (Position at = outer.typical.first; at < outer.typical.end; ++at) {
    if (!extras.kinds.contains(track.kind(at))) continue;
    ++extras.launches;
    extras.time_ns += track.time_ns({at, at + 1});
  }
  return extras;
}

// A few stretches between chance events may be of roughly one length, but hardly of nearly one.
bool has_even_steps(const Trial& trial) {
  constexpr double least_bits = 14;
  constexpr double bits_of_equality = 8;
  const auto& steps = trial.repetition.steps;
  std::size_t even = 0;
  double bits = -bits_of_equality;  // the typical step is equal to itself
  for (const Part step : steps) {
    const auto [least, most] = std::minmax({step.size(), trial.typical.size()});
    if (most - least > most / 5) continue;
    ++even;
    bits += std::min(bits_of_equality, std::log2(most / (2.0 * (most - least))));
  }
  return 3 * even >= 2 * steps.size() && bits >= least_bits;
}

// Layers repeat within a step, and steps between two logs. Both look like a loop within a loop.
// `is_compound` says that the inner step is made of repeats itself, as no layer is.
bool is_made_of(const Track& track, const Trial& outer, const Trial& inner, bool is_compound) {
  constexpr double most_layers = 128;
  constexpr double most_micro_batches = 16;
  constexpr double fewest_steps_a_log = 4;
  constexpr double slight_share = 0.25;
  constexpr std::size_t most_kinds_in_a_log = 3;
  const Extras extras = extras_of(track, outer, inner);
  const double repeats =
      std::floor((outer.typical.size() - extras.launches) / inner.typical.size() + 0.25);
  if (repeats < 2 || repeats > (is_compound ? most_micro_batches : most_layers)) return false;
  if (outer.repetition.declared) return true;
  if (extras.kinds.size() < (is_compound ? 2U : 1U) || !has_even_steps(outer)) return false;
  const bool slight = extras.launches < slight_share * inner.typical.size() &&
                      extras.time_ns < slight_share * track.time_ns(inner.typical);
  const bool round = extras.kinds.size() <= most_kinds_in_a_log &&
                     (std::fmod(repeats, 5) == 0 || repeats > most_micro_batches);
  return repeats < fewest_steps_a_log || !(slight || round);
}

// A few long steps cover much, whatever is in them. They must be even, and hold more than the steps
// of a finer loop.
void drop_chance_trials(const Track& track, std::vector<Trial>& trials) {
  constexpr std::size_t telling_steps = 12;
  constexpr double much_of_its_time = 0.6;
  const auto count = [](const Trial& trial) { return trial.repetition.steps.size(); };
  std::vector<bool> doubtful;
  for (const Trial& coarse : trials) {
    const auto is_all_of_it = [&](const Trial& fine) {
      return count(fine) >= 2 * telling_steps &&
             fine.time_ns >= much_of_its_time * coarse.time_ns &&
             extras_of(track, coarse, fine).kinds.empty();
    };
    doubtful.push_back(count(coarse) < telling_steps && !coarse.repetition.declared &&
                       (!has_even_steps(coarse) || std::ranges::any_of(trials, is_all_of_it)));
  }
  if (std::ranges::count(doubtful, false) == 0) return;
  for (std::size_t at = trials.size(); at-- > 0;) {
    if (doubtful[at]) trials.erase(trials.begin() + static_cast<std::ptrdiff_t>(at));
  }
}

// Of the trials that explain about the most time, the one whose steps the program would count.
const Trial& best_of(const Track& track, std::vector<Trial>& trials) {
  constexpr double as_good = 0.9;
  constexpr double good_enough_for_outer = 0.7;
  constexpr std::size_t most_launches_a_kind = 3;
  drop_chance_trials(track, trials);
  const double most_ns = std::ranges::max_element(trials, {}, &Trial::time_ns)->time_ns;
  // Finest first. Counts that differ by a step or two at the ends are the same loop.
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) {
    return std::tuple(trial.typical.size(), !trial.repetition.declared, -trial.time_ns);
  });
  const Trial* best = &*std::ranges::find_if(
      trials, [&](const Trial& trial) { return trial.time_ns >= as_good * most_ns; });
  bool is_compound = best->typical.size() > most_launches_a_kind * best->repetition.kinds ||
                     best->repetition.declared;
  for (const Trial& outer : trials) {
    if (outer.time_ns < good_enough_for_outer * best->time_ns ||
        !is_made_of(track, outer, *best, is_compound)) {
      continue;
    }
    best = &outer;
    is_compound = true;
    if (best->repetition.declared) break;
  }
  return *best;
}

}  // namespace

std::vector<Repetition> find_repetitions(Sequence sequence) {
  constexpr std::size_t most_loops = 8;
  constexpr double least_share_of_time = 0.02;
  Track track(std::move(sequence));
  const double least_ns = least_share_of_time * track.time_ns({0, track.size()});
  std::vector<Repetition> found;
  while (found.size() < most_loops && track.time_ns({0, track.size()}) > least_ns) {
    std::vector<Trial> trials = trials_on(track);
    if (trials.empty()) break;
    const Trial& best = best_of(track, trials);
    if (best.time_ns < least_ns) break;
    found.push_back(best.repetition);
    track.take(found.back().steps);
  }
  return found;
}

}  // namespace memroof::analysis::loops
