#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {

// The whole device in some times, judged as a kernel would be: its traffic, pipes, roofs and bound.
// Nothing if no sample covers them.
std::optional<KernelResult> judge_times(const measure::DeviceMeter& meter,
                                        const std::vector<Interval>& times);

// Those of a typical one among launches of one size. Empty unless it is long, has the device to
// itself, and does several things in turn.
std::vector<Phase> phases_of(const Context& context, std::span<const profile::Id> launches,
                             const MeasuredKernel& size);

}  // namespace memroof::analysis::summary
