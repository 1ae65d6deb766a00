#pragma once

#include <vector>

#include "analysis/diff/measured_run.hpp"
#include "analysis/diff/pairs.hpp"

namespace memroof::analysis::diff {

// All kernels of one run, matched or not. The earlier ones are scaled to the later run's length.
struct KernelTotals {
  Work before;
  Work after;
  Side before_as_measured;
};

// `whole` says that they are all the selected kernels, whose sum the samples give.
KernelTotals totals_of(const Input& before, const Input& after, const std::vector<Pair>& kernels,
                       bool whole);

Row total_row(const KernelTotals& totals, const RunToRun& noise);

}  // namespace memroof::analysis::diff
