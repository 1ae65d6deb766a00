#pragma once

// A program's loops, from its launches alone, and the one that a report is about.

#include <optional>
#include <vector>

#include "analysis/loops/repetition.hpp"
#include "analysis/scope/selection.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::loops {

struct LoopStep {
  Part launches;               // in Loop::launches
  Interval time;               // from its first kernel's start to its last one's end
  std::int64_t period_ns = 0;  // to the next step's start; 0 if something else comes next
  bool slowed = false;         // by learning its sites; it then has no period
};

struct Loop {
  profile::Id device = 0;
  profile::Id process = 0;
  std::vector<profile::Id> launches;
  std::vector<LoopStep> steps;       // at least fewest_steps, of which two have a period
  std::size_t kinds = 0;             // of kernel in a typical step
  std::optional<profile::Id> range;  // the name of the ranges that are its steps
  double kernel_ns = 0;
  bool serialized = false;  // a profiler ran its launches one by one, and made the gaps

  // Loops of one or two kernels are also what initialising and autotuning look like.
  [[nodiscard]] std::size_t richness() const { return std::min<std::size_t>(kinds, 3); }
  // Not every step has a period. These give their number, each one, and those with neighbours
  // joined.
  [[nodiscard]] double count_periods() const;
  [[nodiscard]] std::vector<Interval> each_period() const;
  [[nodiscard]] std::vector<Interval> periods() const { return merged(each_period()); }
  // The time of all steps, with neighbours joined.
  [[nodiscard]] std::vector<Interval> stretches() const;
};

// Of each process on each device, with only the steps that are wholly selected, and no warm-up.
std::vector<Loop> find_loops(const profile::Profile& profile, const scope::IssuedWork& issued,
                             const scope::Selection& selection);

// What rankings and findings describe.
struct Focus {
  scope::Selection work;  // a device's main loop, else all its selected work
  std::vector<std::optional<std::size_t>> main_loops;  // by device: positions in the loops
};

Focus focus_on(const profile::Profile& profile, const scope::Selection& selection,
               const std::vector<Loop>& loops, const Filter& filter);

}  // namespace memroof::analysis::loops
