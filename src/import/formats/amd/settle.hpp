#pragma once

#include "profile/profile.hpp"

namespace memroof::import::amd {

// The last steps of an import, which need all of a profile's counters at once. A counter's sum of
// channels stands for its total where no pass has the total, and is dropped elsewhere. A device of
// unknown architecture gets the one that its counters show, with a warning.
void settle(profile::Profile& profile);

}  // namespace memroof::import::amd
