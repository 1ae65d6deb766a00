#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "profile/profile.hpp"

namespace memroof::import {

// For commands that take either a ceilings file or a profile.
bool is_ceilings_file(const std::filesystem::path& path);

// Gives a device that has none what `bench` last measured on it. Returns the fault of a damaged
// cache, which is not worth failing for.
std::optional<std::string> add_cached_ceilings(profile::Device& device);

}  // namespace memroof::import
