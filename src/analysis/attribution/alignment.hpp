#pragma once

// The tracer and the sampler convert device time separately, so their clocks differ by a few
// microseconds, and the difference wanders.

#include "analysis/attribution/clock.hpp"
#include "analysis/attribution/fit_inputs.hpp"

namespace memroof::analysis::attribution {

struct Alignment {
  ClockShift clock;
  double doubt_ns = 0;        // by how much, either way, it may be off
  bool square_edges = false;  // traffic clearly runs at full rate up to both ends of a launch
};

// Finds the shift, of up to 50 us, at which one flat rate for each class explains the samples best.
// It stays near zero where the samples say little.
Alignment align_clocks(const FitInputs& inputs);

}  // namespace memroof::analysis::attribution
