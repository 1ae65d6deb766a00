#pragma once

// roofline.csv: what the tool's own benchmarks reached, a row per GPU of the host.
//   device,HBMBw,HBMBwLow,hbmBwHigh,L2Bw,...,FP32Flops,FP32FlopsLow,FP32FlopsHigh,...

#include "import/format.hpp"
#include "profile/profile.hpp"

namespace memroof::import::rocprof_compute {

bool is_roofline(const InputFile& file);

// Gives every device of the profile the first row's ceilings, or the profile a warning.
void add_ceilings(const std::filesystem::path& file, profile::Profile& profile);

}  // namespace memroof::import::rocprof_compute
