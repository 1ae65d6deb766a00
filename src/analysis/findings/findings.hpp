#pragma once

// Says in words what holds a kernel back. data/diagnostics.toml lists each finding and its
// thresholds.

#include "analysis/measure/measurement.hpp"
#include "analysis/result.hpp"

namespace memroof::analysis::findings {

KernelResult with_findings(KernelResult kernel, const measure::Evidence& evidence,
                           const devices::Hardware& hardware);

// Keeps the kernel's findings in order, and raises its saving to that of the best.
void add_finding(Finding finding, KernelResult& kernel);

// Time in which other kernels ran too is not saved.
KernelResult without_overlap(KernelResult size);

// Gives a kernel the bound, the saving and the findings of its sizes.
void sum_up_sizes(KernelResult& kernel);

// Where the host limits a device's main loop, its kernels' savings are deferred.
Summary with_host_limit(Summary summary);

// Those on idle time, in each device's main loop or else in its span.
std::vector<RankedFinding> host_findings(const Summary& summary);

// Ranks the kernels' findings beside those about the run, and groups the ones that say the same.
Result with_advice(Summary summary, std::vector<RankedFinding> about_the_run);

}  // namespace memroof::analysis::findings
