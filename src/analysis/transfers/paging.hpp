#pragma once

#include <span>
#include <vector>

#include "profile/profile.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::transfers {

// The bursts in which managed memory moved on demand, among one device's transfers. Empty if there
// was no page fault: pages that are only prefetched hold nothing up.
std::vector<Interval> paging_times(const profile::Profile& profile,
                                   std::span<const profile::Id> transfers);

}  // namespace memroof::analysis::transfers
