#pragma once

#include "profile/profile.hpp"

namespace memroof::properties {

struct Wishes {
  int devices = 3;  // at most
  // Every device is sampled without a gap, and its work begins and ends with a long, quiet kernel.
  // No launch is counted, and no copy reaches another device.
  bool wholly_sampled = false;
  // No sample holds a NaN, which CSV makes a gap, and no text has blanks at an end or a CR, which
  // it drops.
  bool fit_for_csv = false;
  bool with_sites = false;  // for most of its work; reordered() does not keep them
};

// One run on some devices, each with its own UUID, by up to three processes, each with its
// own pid. Work overlaps, ties, waits, lacks times, and comes in graphs and ranges. It is counted
// in passes, or sampled with gaps, or both, or neither. Call it inside a property.
profile::Profile any_profile(const Wishes& wishes = {});

// The same, with the rows of every table in any order. The passes keep theirs.
profile::Profile reordered(profile::Profile profile);

}  // namespace memroof::properties
