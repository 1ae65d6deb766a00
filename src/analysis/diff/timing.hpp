#pragma once

#include <span>
#include <vector>

#include "analysis/scope/selection.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::diff {

// Where a device's time goes, with one entry for each step or span.
struct Timing {
  std::vector<float> wall_ns;
  std::vector<float> busy_ns;     // a kernel other than a collective ran, or a transfer
  std::vector<float> waiting_ns;  // only collectives ran

  // The mean of the wall time without the waiting, by which the slowest device is known.
  [[nodiscard]] double own_ns() const;
};

// Of the selected part of one device's work, in each of `times`.
Timing timing_of(const profile::Profile& profile, scope::WorkView work,
                 const scope::Selection& selection, std::span<const Interval> times);

}  // namespace memroof::analysis::diff
