#pragma once

#include <vector>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {

// Sorts launches of one kernel and device into the sizes of work that they do. Only time tells: a
// library gives one shape problems of any size, and a growing cache gives each step a new shape.
std::vector<std::vector<profile::Id>> split_by_size(const Context& context,
                                                    std::vector<profile::Id> launches);

}  // namespace memroof::analysis::summary
