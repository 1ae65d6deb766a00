#pragma once

#include <optional>
#include <string_view>

#include "profile/profile.hpp"

namespace memroof::import::amd {

inline constexpr double hz_per_mhz = 1e6;

// "gfx90a", for "GFX90A" or "gfx90a:sramecc+:xnack-"; empty for anything that is no gfx target.
std::string gfx_target(std::string_view name);

// Sets the whole device's L2 from the size that the driver gives, which on a chip of several dies
// is one die's or all of theirs, by the driver's version. Set the arch and the dies first.
void set_l2_size(profile::Device& device, std::optional<double> reported_kib);

}  // namespace memroof::import::amd
