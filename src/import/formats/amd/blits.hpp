#pragma once

#include "profile/profile.hpp"

namespace memroof::import::amd {

// HIP does some copies and fills with kernels of its own. In a plain trace they become transfers,
// of unknown size. Where they have counters or sites, which belong to launches, they stay.
void turn_blits_into_transfers(profile::Profile& profile);

}  // namespace memroof::import::amd
