#pragma once

// What a footprint says of the cause of wasted traffic.

#include <optional>
#include <string>

#include "analysis/kernel_result.hpp"

namespace memroof::analysis::needs {

struct Cause {
  std::string text;      // sentences
  std::string evidence;  // a clause, or empty
};

// For a kernel with a footprint, whose reads from HBM pass its needs.
Cause cause_of_excess_reads(const KernelResult& kernel);

// For lines whose requests use little of each sector, even if a cache spares HBM the rest.
std::optional<Finding> scattered_lines(const KernelResult& kernel);

}  // namespace memroof::analysis::needs
