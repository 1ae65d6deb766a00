#pragma once

// What makes a comparison less than like for like.

#include "analysis/diff/measured_run.hpp"
#include "analysis/diff/reading.hpp"

namespace memroof::analysis::diff {

void add_row_caveats(const Pair& pair, const RunToRun& noise, Row& row);

// Call it once the comparison has its rows.
void add_run_caveats(const MeasuredRun& before, const MeasuredRun& after, const Readings& readings,
                     Comparison& comparison);

}  // namespace memroof::analysis::diff
