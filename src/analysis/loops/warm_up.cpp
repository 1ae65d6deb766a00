#include "analysis/loops/warm_up.hpp"

#include <algorithm>
#include <set>

namespace memroof::analysis::loops {
namespace {

// Zero if no step has a period.
double period_at(std::span<const LoopStep> steps, double quantile) {
  std::vector<std::int64_t> periods;
  for (const LoopStep& step : steps) {
    if (step.period_ns > 0) periods.push_back(step.period_ns);
  }
  if (periods.empty()) return 0;
  const auto place = periods.begin() + static_cast<std::ptrdiff_t>(
                                           quantile * static_cast<double>(periods.size() - 1));
  std::ranges::nth_element(periods, place);
  return static_cast<double>(*place);
}

}  // namespace

void drop_autotuning(const profile::Profile& profile, std::span<const profile::Id> rows,
                     Loop& loop) {
  constexpr std::size_t most_kinds = 3;  // the kernel, a flush of the cache, and a reset
  std::vector<LoopStep>& steps = loop.steps;
  if (loop.kinds > most_kinds || steps.empty()) return;
  const auto launches_of = [&](const LoopStep& step) {
    return rows.subspan(step.launches.first, step.launches.size());
  };
  const auto by_time = [&](profile::Id row) { return profile.launches[row].duration_ns(); };
  const profile::Id tuned =
      profile.launches[std::ranges::max(launches_of(steps[steps.size() / 2]), {}, by_time)].kernel;
  using Configuration = std::pair<std::array<std::uint32_t, 3>, std::optional<std::uint32_t>>;
  std::set<Configuration> tried;
  std::optional<Configuration> current;
  std::size_t changes = 0;
  std::size_t last_run = 0;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const auto launches = launches_of(steps[at]);
    const auto row = std::ranges::find(
        launches, tuned, [&](profile::Id each) { return profile.launches[each].kernel; });
    std::optional<Configuration> own = current;
    if (row != launches.end()) {
      const profile::Shape& shape = profile.shapes[profile.launches[*row].shape];
      own.emplace(shape.block, shape.registers);
    }
    if (current && (own != current || steps[at - 1].period_ns == 0)) {
      tried.insert(*current);
      changes += own != current ? 1 : 0;
      last_run = at;
    }
    current = own;
  }
  if (tried.size() >= 2 && changes <= tried.size() && tried.contains(*current) &&
      steps.size() - last_run >= fewest_steps) {
    steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(last_run));
  }
}

void set_slowed_steps_aside(const profile::Profile& profile, Loop& loop) {
  std::vector<Interval> spells;
  for (const profile::LearningSpell& spell : profile.learning_spells) {
    if (spell.process == loop.process) spells.push_back({spell.start_ns, spell.end_ns});
  }
  spells = merged(std::move(spells));
  // The step before a spell waits for the spell's first launch.
  const auto is_slowed = [&](const LoopStep& step) {
    return overlap_ns(spells,
                      {step.time.start_ns,
                       std::max(step.time.end_ns, step.time.start_ns + step.period_ns + 1)}) > 0;
  };
  const auto free = std::ranges::count_if(
      loop.steps, [&](const LoopStep& step) { return step.period_ns > 0 && !is_slowed(step); });
  if (free < std::ptrdiff_t{fewest_steps}) return;
  // Those that the loop begins with are warm-up.
  loop.steps.erase(loop.steps.begin(), std::ranges::find_if_not(loop.steps, is_slowed));
  for (LoopStep& step : loop.steps) {
    if (!is_slowed(step)) continue;
    step.period_ns = 0;
    step.slowed = true;
  }
}

void drop_warm_up(std::vector<LoopStep>& steps) {
  constexpr std::size_t usual_steps = 5;
  constexpr double slow_quantile = 0.98;
  constexpr double slower = 1.5;
  constexpr double jitter_ns = 50e3;
  if (steps.size() <= fewest_steps) return;
  const std::size_t early = std::min(
      {std::max(usual_steps, steps.size() / 10), steps.size() / 2, steps.size() - fewest_steps});
  const auto later = std::span(steps).subspan(early);
  const double slow_ns = period_at(later, slow_quantile);
  const auto is_slow = [&](const LoopStep& step) {
    return static_cast<double>(step.period_ns) > slower * slow_ns + jitter_ns;
  };
  // A long run stalls now and then throughout, so slow steps must come more often than later.
  constexpr double more_often = 4;
  const double chance = more_often * static_cast<double>(std::ranges::count_if(later, is_slow)) /
                        static_cast<double>(later.size());
  std::size_t warm = 0;
  double excess = 0;  // of slow steps since then
  for (std::size_t at = 0; at < early && slow_ns > 0; ++at) {
    // A run of a few steps that ends before the loop proper is warm-up too.
    const bool cut_off = steps[at].period_ns == 0 && at < usual_steps;
    excess += (cut_off || is_slow(steps[at]) ? 1 : 0) - chance;
    if (excess <= 0) continue;
    warm = at + 1;
    excess = 0;
  }
  steps.erase(steps.begin(), steps.begin() + static_cast<std::ptrdiff_t>(warm));
}

void set_pauses_aside(std::vector<LoopStep>& steps) {
  constexpr double shortest_pause_ns = 250e6;
  constexpr double periods_in_a_pause = 10;
  constexpr std::size_t few = 2;
  constexpr std::size_t steps_for_each_rare_one = 50;
  const double pause_ns = shortest_pause_ns + periods_in_a_pause * period_at(steps, 0.5);
  const auto pauses = [&](const LoopStep& step) {
    return static_cast<double>(step.time.start_ns + step.period_ns - step.time.end_ns) > pause_ns;
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(steps, pauses));
  if (count > std::max(few, steps.size() / steps_for_each_rare_one)) return;
  for (LoopStep& step : steps) {
    if (pauses(step)) step.period_ns = 0;
  }
}

}  // namespace memroof::analysis::loops
