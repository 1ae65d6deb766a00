#pragma once

#include <filesystem>

#include "profile/profile.hpp"
#include "record/options.hpp"

namespace memroof::record {

// Runs the program again, in footprint mode, and adds what that measures to its saved profile.
// Returns the whole. If it throws, the profile is as it was.
profile::Profile add_footprint_run(const std::filesystem::path& saved, Options options);

}  // namespace memroof::record
