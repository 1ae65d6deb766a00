#pragma once

#include "analysis/needs/efficiency.hpp"

namespace memroof::analysis::needs {

// The finding, without its saving, if HBM moved clearly more than was needed.
std::optional<Finding> excess_traffic(const Total& total, const std::optional<Traffic>& hbm,
                                      const KernelResult& kernel,
                                      const measure::DeviceMeter& meter);

}  // namespace memroof::analysis::needs
