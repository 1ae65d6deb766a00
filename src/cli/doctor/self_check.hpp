#pragma once

// `memroof doctor` says what can be recorded here, and checks the counters on known traffic.

#include "report/checklist.hpp"

namespace memroof::cli {

// Records kernels of known traffic on the first NVIDIA GPU, and compares what `record` finds.
report::Check check_known_traffic();
// The same for footprint mode.
report::Check check_known_footprints();

}  // namespace memroof::cli
