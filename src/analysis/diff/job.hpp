#pragma once

#include "analysis/diff/compare.hpp"
#include "analysis/diff/reading.hpp"
#include "analysis/diff/total.hpp"

namespace memroof::analysis::diff {

// Sets the rows of the job, of its busy time and of the rest, with the warnings about them. The
// comparison must have its lengths.
void add_job(const MeasuredRun& before, const MeasuredRun& after, const PairedWork& work,
             const KernelTotals& totals, const Reading& reading, const Settings& settings,
             Comparison& comparison);

}  // namespace memroof::analysis::diff
