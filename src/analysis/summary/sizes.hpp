#pragma once

#include <vector>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {

// Sorts launches of one kernel and device by the part of the program that issued them, and by the
// size of their work. Only time tells that: a library gives one shape problems of any size, and a
// growing cache gives each step a new shape.
std::vector<std::vector<profile::Id>> split_by_part_and_size(const Context& context,
                                                             std::vector<profile::Id> launches);

}  // namespace memroof::analysis::summary
