#pragma once

#include "profile/profile.hpp"

namespace memroof::import::timeline {

// Looks for what other tools' traces get wrong without a word: kernels that are missing, and
// kernels whose end was taken far too late, which become untimed. Each is counted as a loss.
// Checking again adds nothing.
void check_trace(profile::Profile& profile);

}  // namespace memroof::import::timeline
