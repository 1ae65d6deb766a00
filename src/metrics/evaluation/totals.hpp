#pragma once

#include <limits>
#include <vector>

namespace memroof::metrics {

inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

// A counter over a set of launches, scaled to all of them.
struct CounterTotal {
  double value = no_value;
  double coverage_pct = 0;
  bool extrapolated = false;  // some group was counted only in other passes
};

// Counters that were read together.
struct PassTotals {
  std::vector<CounterTotal> counters;  // as in Chip::counters
  double time_ns = no_value;
};

struct Totals {
  std::vector<PassTotals> passes;  // those that cover most come first
  double calls = no_value;
  double time_ns = no_value;  // the launches' own, as the rest of a report gives it
  double left_out_pct = 0;    // see Readings
};

}  // namespace memroof::metrics
