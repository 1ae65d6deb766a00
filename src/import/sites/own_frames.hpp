#pragma once

#include <span>
#include <vector>

#include "import/sites/symbols.hpp"
#include "profile/profile.hpp"

namespace memroof::import::sites {

// Drops from a native stack, innermost first, what the program's author did not write but its
// binary holds: a static CUDA runtime, the compiler's stubs for a launch, and the entry point.
void keep_own_frames(std::vector<SourceFrame>& frames, std::span<const profile::Kernel> kernels);

}  // namespace memroof::import::sites
