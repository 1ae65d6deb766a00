#pragma once

// What in one run is the same job as in the other.

#include <optional>
#include <string>

#include "analysis/diff/pairs.hpp"

namespace memroof::analysis::diff {

struct Reading {
  Unit unit = Unit::run;
  // For Unit::step: how many steps of each run's loop make one job.
  double before_steps = 1;
  double after_steps = 1;
  double call_ratio = 1;  // for Unit::call: the later run has this many times the calls
};

struct Readings {
  Reading likeliest;
  // One that the data cannot rule out. A gate holds only if both agree, and else says `doubt`.
  std::optional<Reading> other;
  std::string doubt;
};

// Kernels and transfers on all devices together.
struct PairedWork {
  std::vector<Pair> kernels;
  std::vector<Pair> transfers;
};

// `in_loop` is empty unless both runs have a main loop. With `lengths_differ`, the user says that
// the counts of steps or calls mean nothing.
Readings readings_of(const MeasuredRun& before, const MeasuredRun& after, const PairedWork& whole,
                     const PairedWork& in_loop, bool lengths_differ, const RunToRun& noise);

}  // namespace memroof::analysis::diff
