#pragma once

// Sorts launches into groups that are taken to do the same work, so that the counted launches of a
// group can stand for the rest.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::metrics {

// A group is one device, kernel, shape and size of work. A library may give one shape jobs of any
// size, which only their times tell apart, so a launch joins counted ones only if it takes about as
// long. `counted_ns` has each launch's time while it was counted: 0 if unknown, NaN if it was not
// counted. Returns each launch's group; they are numbered from 0.
std::vector<std::uint32_t> group_launches(const profile::Profile& profile,
                                          std::span<const double> counted_ns);

// Some launches of one group.
struct LaunchGroup {
  double calls = 0;
  double time_ns = 0;  // of all those calls; NaN if unknown
  double weight = 0;   // their share of all the launches: by time or, if some have none, by calls
  // Where none of them was counted: the share of the whole group that was.
  std::optional<double> borrowed_coverage;
};

}  // namespace memroof::metrics
