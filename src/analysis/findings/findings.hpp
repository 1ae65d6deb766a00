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

// For a size that has all its findings. Time in which other kernels ran too is not saved.
void discount_overlap(KernelResult& size);

// Gives a kernel the bound, the saving and the findings of its sizes.
void sum_up_sizes(KernelResult& kernel);

inline void add_saving(std::optional<double>& sum_ns, std::optional<double> more_ns) {
  if (more_ns) sum_ns = sum_ns.value_or(0) + *more_ns;
}

// What the host does to a device's main loop, or else to its span: the findings on idle time, and
// the limit that it sets on every other saving.
void add_host_findings(Result& result);

// Gathers the kernels' findings beside those about the run, and sorts them by saving.
void rank_findings(Result& result);

// After that, groups the findings that say the same.
void add_advice(Result& result);

}  // namespace memroof::analysis::findings
