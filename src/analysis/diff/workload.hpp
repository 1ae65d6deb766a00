#pragma once

#include "analysis/diff/measured_run.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::diff {

// The kernels and transfers of `chosen`, which is the context's selected work or its focus.
Workload workload_of(const summary::Context& context, const scope::Selection& chosen,
                     const std::vector<KernelResult>& results);

}  // namespace memroof::analysis::diff
