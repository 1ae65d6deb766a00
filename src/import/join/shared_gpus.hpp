#pragma once

// Decides which devices of separate profiles are one GPU, held at one time.

#include <vector>

#include "profile/profile.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::import {

struct SharedGpus {
  std::vector<Interval> spans;                       // by GPU: when any of the profiles held it
  std::vector<std::vector<std::size_t>> of_devices;  // by profile, then device: its GPU
};

// The order of the profiles has no say.
SharedGpus find_shared_gpus(const std::vector<profile::Profile>& profiles);

}  // namespace memroof::import
