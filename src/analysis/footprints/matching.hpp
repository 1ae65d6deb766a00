#pragma once

#include <span>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::analysis::footprints {

// Tracers and the Sanitizer library do not agree on smaller transfers, so those are not matched.
inline constexpr double least_matched_transfer_bytes = 1e6;

struct Volume {
  double read_bytes = 0;
  double write_bytes = 0;

  [[nodiscard]] double bytes() const { return read_bytes + write_bytes; }
};

// Which footprint stands for each piece of work, or no_id.
struct Matches {
  std::vector<profile::Id> launches;
  std::vector<profile::Id> transfers;
  // For a footprint in a loop's steps, its counterpart in the second of them. For others, itself.
  std::vector<profile::Id> typical;
};

// Work gets a footprint of its kernel and shape, where it comes in the same order as that did, and
// takes about as long as the launch that was measured. `volumes` has each footprint's.
Matches match_footprints(const profile::Profile& profile, std::span<const Volume> volumes);

}  // namespace memroof::analysis::footprints
