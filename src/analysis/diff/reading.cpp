#include "analysis/diff/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/loops/repetition.hpp"

namespace memroof::analysis::diff {
namespace {

// Warm-up takes a few steps more from one run than from another.
constexpr double alike_within = 0.1;

bool alike(double a, double b) { return std::abs(a - b) <= alike_within * std::max(a, b); }

// How many times the calls the later run has, if its kernels' counts changed in step; otherwise 1.
double call_ratio_of(const std::vector<Pair>& kernels) {
  constexpr double least_share_in_step = 0.9;
  constexpr std::uint64_t set_up_is_rarer_by = 4;
  const Pair* longest = nullptr;
  for (const auto& pair : kernels) {
    if (!pair.has_like_calls() || pair.before.calls == pair.after.calls) continue;
    if (longest == nullptr || pair.before.known_ns() > longest->before.known_ns()) longest = &pair;
  }
  if (longest == nullptr) return 1;
  const double ratio = longest->call_ratio();
  const std::uint64_t loop_calls = std::max(longest->before.calls, longest->after.calls);
  double in_step_ns = 0;
  double all_ns = 0;
  for (const auto& pair : kernels) {
    const bool same_calls = pair.before.calls == pair.after.calls;
    if (!pair.matched() || (same_calls && pair.before.calls * set_up_is_rarer_by <= loop_calls)) {
      continue;
    }
    all_ns += pair.before.known_ns();
    if (!pair.has_like_calls() || (!same_calls && alike(pair.call_ratio(), ratio))) {
      in_step_ns += pair.before.known_ns();
    }
  }
  return in_step_ns >= least_share_in_step * all_ns ? ratio : 1;
}

// The same data in fewer and larger pieces, as after fusing, or in more and smaller ones.
bool is_cut_otherwise(const std::vector<Pair>& kernels, double count_ratio) {
  double before = 0;
  double after = 0;
  for (const auto& pair : kernels) {
    before += pair.before.bytes().value_or(0);
    after += pair.after.bytes().value_or(0);
  }
  if (before <= 0 || after <= 0) return false;
  return std::abs(std::log(after / before)) < std::abs(std::log(after / before / count_ratio));
}

// Work that recurs in the loop, and that both runs did equally often, shows that they are equally
// long. It then marks the job where the loops' own steps do not: ten like layers are ten steps.
std::optional<Reading> reading_by_witness(const PairedWork& whole, const PairedWork& in_loop) {
  constexpr std::uint64_t fewest_calls = 20;
  const Pair* witness = nullptr;
  for (const auto list : {&PairedWork::kernels, &PairedWork::transfers}) {
    std::set<std::string_view> equally_often;
    for (const Pair& pair : whole.*list) {
      if (pair.before.calls == pair.after.calls) equally_often.insert(pair.after.names.front());
    }
    for (const Pair& pair : in_loop.*list) {
      const std::uint64_t calls = std::min(pair.before.calls, pair.after.calls);
      if (calls < fewest_calls || !equally_often.contains(pair.after.names.front())) continue;
      // A loop's ends may each cut one call off.
      const double change = pair.before.calls_a_step / pair.after.calls_a_step - 1;
      if (std::abs(change) <= 2 / static_cast<double>(calls)) return Reading{Unit::step};
      if (witness == nullptr || pair.before.calls > witness->before.calls) witness = &pair;
    }
  }
  if (witness == nullptr) return std::nullopt;
  const double before = witness->before.calls_a_step;
  const double after = witness->after.calls_a_step;
  const double calls_a_job = std::max({1.0, before, after});
  return Reading{Unit::step, calls_a_job / before, calls_a_job / after};
}

// A kernel that is launched again and again shows nothing of what one job is.
bool shows_its_steps(const MainLoop& loop) {
  return loop.kinds > 1 || loop.in_graphs || !loop.range.empty();
}

// Not so in a program of several phases, whose longest may even differ between two runs.
bool is_the_job(const MainLoop& loop) {
  const double loop_ns = mean_time(loop.timing.busy_ns).value * loop.steps;
  if (shows_its_steps(loop)) return loop.rest.known_ns() <= loop_ns / 4;
  return loop.rest.calls < loops::fewest_steps &&
         loop.rest.known_ns() + loop.set_up_ns <= loop_ns / 10;
}

bool are_the_same_loop(const MainLoop& before, const MainLoop& after,
                       const std::vector<Pair>& kernels) {
  constexpr double least_share_alike = 0.5;
  if (!shows_its_steps(before) || !shows_its_steps(after)) return before.steps == after.steps;
  if (!before.range.empty() && before.range == after.range) return true;
  if (alike(before.steps, after.steps)) return true;
  const auto share_alike = [&](Work Pair::* side) {
    double alike_ns = 0;
    double all_ns = 0;
    for (const Pair& pair : kernels) {
      all_ns += (pair.*side).known_ns();
      if (alike(pair.before.calls_a_step, pair.after.calls_a_step)) {
        alike_ns += (pair.*side).known_ns();
      }
    }
    return alike_ns >= least_share_alike * all_ns;
  };
  return share_alike(&Pair::before) || share_alike(&Pair::after);
}

// Where steps grow, as with a cache, the longer run's mean holds steps that the other never took.
Readings with_growth(const Timing& before, const Timing& after, const RunToRun& noise) {
  const bool after_is_longer = after.busy_ns.size() > before.busy_ns.size();
  std::vector<float> longer = (after_is_longer ? after : before).busy_ns;
  cut_stall(longer);
  const auto shared = std::span(longer).first((after_is_longer ? before : after).busy_ns.size());
  const double growth = mean_time(longer).value / mean_time(shared).value;
  Readings readings{{Unit::step}};
  if (!(std::abs(growth - 1) > noise.time_pct / 100)) return readings;
  readings.other = Reading{Unit::step};
  (after_is_longer ? readings.other->before_steps : readings.other->after_steps) = growth;
  readings.doubt =
      "the steps change as the run goes on, and one run has more of them. Record the same number "
      "of steps in both";
  return readings;
}

}  // namespace

Readings readings_of(const MeasuredRun& before, const MeasuredRun& after, const PairedWork& whole,
                     const PairedWork& in_loop, bool lengths_differ, const RunToRun& noise) {
  Reading scaled{.unit = Unit::call, .call_ratio = call_ratio_of(whole.kernels)};
  double count_ratio = scaled.call_ratio;
  if (before.loop && after.loop && lengths_differ && shows_its_steps(*before.loop)) {
    return {{Unit::step}};
  }
  const bool have_loops =
      before.loop && after.loop && is_the_job(*before.loop) && is_the_job(*after.loop);
  if (have_loops && !lengths_differ) {
    if (const auto reading = reading_by_witness(whole, in_loop)) return {*reading};
    if (are_the_same_loop(*before.loop, *after.loop, in_loop.kernels)) {
      return with_growth(before.loop->timing, after.loop->timing, noise);
    }
    scaled = {Unit::step};
    count_ratio = after.loop->steps / before.loop->steps;
  }
  if (lengths_differ) return {scaled};
  if (count_ratio == 1 || is_cut_otherwise((have_loops ? in_loop : whole).kernels, count_ratio)) {
    return {};
  }
  return {.other = scaled,
          .doubt = fmt::format(
              "the later run has {:.3g} times the {}, which may be a {} run or {} work. Give "
              "--totals if both runs did the same job, or --per-step if they differ in length",
              count_ratio, have_loops ? "steps" : "calls", count_ratio > 1 ? "longer" : "shorter",
              count_ratio > 1 ? "more" : "less")};
}

}  // namespace memroof::analysis::diff
