#pragma once

#include "analysis/result.hpp"

namespace memroof::analysis {

// The rules write "HBM". This has their texts say DRAM for the devices whose memory is of another
// kind.
Result with_memory_named(Result result);

}  // namespace memroof::analysis
