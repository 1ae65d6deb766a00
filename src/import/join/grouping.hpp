#pragma once

// Decides which parts are passes over the same work.

#include <cstddef>
#include <vector>

#include "import/format.hpp"

namespace memroof::import {

// Positions in `parts`. Each group is to count once, and the groups add up.
std::vector<std::vector<std::size_t>> group_passes(const std::vector<Part>& parts,
                                                   std::vector<profile::Note>& warnings);

// Whether both were written from one and the same execution, and so share a clock.
bool same_execution(const profile::Profile& a, const profile::Profile& b);

}  // namespace memroof::import
