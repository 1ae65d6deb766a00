#pragma once

// How well a figure is known. Every error is the half-width of a 95% interval.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace memroof::analysis::diff {

// What differs between any two runs of one program, and so cannot be measured from one pair.
struct RunToRun {
  double time_pct = 3;  // see "Noise" in docs/reference/comparing.md
  double bytes_pct = 1;
  bool given = false;  // by the user, for idle time too
};

struct Estimate {
  double value = 0;
  double error = 0;    // measured
  double assumed = 0;  // allowed for work that ran once, whose error cannot be measured

  [[nodiscard]] Estimate times(double factor) const {
    return {value * factor, error * factor, assumed * factor};
  }
};

// For times that vary independently.
Estimate independent_sum(const Estimate& a, const Estimate& b);

// The mean time of work that does the same job each time. There must be at least one.
Estimate mean_time(std::span<const float> times_ns);
Estimate median_time(std::vector<float> times_ns);

// For steps in order. A host has slow spells, so a long series is judged by its stretches.
Estimate mean_step(std::span<const float> times_ns);

// Cuts the longest time down to the next if it stands far apart, and returns what it took off.
double cut_stall(std::vector<float>& times_ns);

// The error of the difference between two totals, from setting each launch against its counterpart.
// A pattern that both runs share, such as a cold first launch, is then not taken for noise.
std::optional<double> paired_error(std::span<const float> before_ns,
                                   std::span<const float> after_ns);

}  // namespace memroof::analysis::diff
