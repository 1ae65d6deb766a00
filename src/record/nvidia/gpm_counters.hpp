#pragma once

#include <memory>

#include "record/nvidia/driver.hpp"
#include "record/sampling/counter_source.hpp"

namespace memroof::record::nvidia {

// Samples the GPU's HBM bytes about ten times a second through NVML's GPM, which needs no CUPTI.
// A drain waits for the next sample, so the last one covers the end of the run.
// Throws CountersRefused.
std::unique_ptr<CounterSource> start_gpm_sampling(const Gpu& gpu);

}  // namespace memroof::record::nvidia
