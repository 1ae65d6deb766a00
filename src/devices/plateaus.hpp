#pragma once

#include <cstddef>
#include <vector>

#include "devices/ceilings.hpp"

// Finding the memory levels in a sweep of bandwidth or latency over working sets.
namespace memroof::devices {

// 8, 12, 16, 24, 32 KiB and so on, up to `largest_bytes` or 2 GiB.
std::vector<std::size_t> sweep_sizes(std::size_t largest_bytes);

struct SweepPoint {
  double bytes;
  double speed;  // in any unit in which more is faster
};

struct Plateau {
  Level level;
  std::size_t typical;  // the index of its point of median speed
  std::size_t last;     // the index of its largest working set
};

struct SweepLimits {
  bool reaches_hbm;          // the largest working set outgrows every cache
  bool may_have_last_level;  // else a second step within L2 is just its far half
  double l2_bytes = 0;       // as the device gives it, if it does
};

// The flat stretches of a sweep, named, fastest first. A level that shows none is left out.
std::vector<Plateau> find_plateaus(const std::vector<SweepPoint>& sweep, SweepLimits limits);

// Takes the caches' ceilings from the sweep anew, if that of L2 was taken on L1's plateau.
void mend_cache_levels(Ceilings& ceilings);

}  // namespace memroof::devices
