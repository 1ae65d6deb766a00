#pragma once

#include "report/checklist.hpp"

namespace memroof::cli {

// Records kernels of known traffic on the first NVIDIA GPU, and compares what `record` finds.
report::Check check_known_traffic();

}  // namespace memroof::cli
