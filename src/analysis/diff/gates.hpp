#pragma once

#include "analysis/diff/comparison.hpp"

namespace memroof::analysis::diff {

// Holds the job to a limit, and each row whose growth adds `least_share_pct` to the job.
Gate apply_gate(const Comparison& comparison, Gated figure, double limit_pct,
                double least_share_pct);

}  // namespace memroof::analysis::diff
