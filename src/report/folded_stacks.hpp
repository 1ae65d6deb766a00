#pragma once

// The format of flame-graph viewers: a line for each stack, with its frames and then its weight.

#include <ostream>
#include <span>

#include "analysis/sites/stacks.hpp"

namespace memroof::report {

// The weights are HBM bytes or nanoseconds. Returns how many stacks were left out for lack of one,
// and throws UserError if that is all of them.
std::size_t write_folded_stacks(std::ostream& out,
                                std::span<const analysis::sites::WeightedStack> stacks,
                                bool by_bytes);

}  // namespace memroof::report
