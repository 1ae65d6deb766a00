#pragma once

#include <filesystem>

#include "profile/profile.hpp"

namespace memroof::import::spools {

// Gives the work in another tool's trace the sites that the spools in `folder` learned for it. The
// ranges that mark the observed calls are removed.
profile::Profile with_marked_sites(profile::Profile trace, const std::filesystem::path& folder);

}  // namespace memroof::import::spools
