#pragma once

#include "analysis/diff/measured_run.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::diff {

// Nothing unless every device that does real work has a main loop.
std::optional<MainLoop> main_loop_of(const summary::Context& context,
                                     const std::vector<DeviceResult>& devices,
                                     const std::vector<KernelResult>& kernels);

}  // namespace memroof::analysis::diff
