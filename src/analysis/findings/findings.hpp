#pragma once

// Says in words what holds a kernel back. docs/findings.md lists each finding and its thresholds.

#include "analysis/measure/measurement.hpp"
#include "analysis/result.hpp"

namespace memroof::analysis::findings {

// For a kernel whose roofline and bound are known.
void add_findings(const measure::Evidence& evidence, const devices::Hardware& hardware,
                  KernelResult& kernel);

// Keeps the kernel's findings in order, and raises its saving to that of the best.
void add_finding(Finding finding, KernelResult& kernel);

// Gathers the kernels' findings, adds those about the run, and sorts them by saving.
void rank_findings(Result& result);

// After that, groups the findings that say the same.
void add_advice(Result& result);

}  // namespace memroof::analysis::findings
