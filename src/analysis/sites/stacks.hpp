#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace memroof::analysis::sites {

// One kernel's launches, or one kind of transfer, from one site on one device.
struct WeightedStack {
  std::vector<std::string> frames;  // outermost first, down to the operator
  std::string leaf;                 // the kernel's name, or the kind of transfer
  Known<double> time_ns;
  Known<double> hbm_bytes;
};

// The work that a report's ranking describes: that of the main loop, if there is one.
std::vector<WeightedStack> weighted_stacks(const Analysis& analysis);

}  // namespace memroof::analysis::sites
