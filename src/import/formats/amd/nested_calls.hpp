#pragma once

#include "profile/profile.hpp"

namespace memroof::import::amd {

// HIP is built on HSA. When both are traced, a copy carries the correlation id of the short HSA
// call inside the hipMemcpy that the program waited for. This gives such work to the HIP call, and
// drops the HSA calls. A trace of HSA alone is left as it is.
void fold_hsa_calls(profile::Profile& profile);

}  // namespace memroof::import::amd
