#pragma once

// Makes one run of a workload's passes.

#include <cstddef>
#include <optional>
#include <vector>

#include "import/format.hpp"

namespace memroof::import::rocprof_compute {

struct Pass {
  Part part;
  // Its say in a launch's time, which is the weighted median over the passes. In the long layout
  // that is its rows per dispatch, so that times agree with ROCm Compute Profiler's.
  // A pass of weight 0 has no say.
  std::size_t weight = 1;
};

// The launches are those of the first pass. `timing` is the run without counters, whose times
// replace all others. Launches that the passes do not share are reported.
profile::Profile merge_passes(std::vector<Pass> passes, std::optional<Part> timing);

}  // namespace memroof::import::rocprof_compute
