#pragma once

#include <span>
#include <vector>

#include "analysis/loops/loops.hpp"
#include "analysis/result.hpp"

namespace memroof::analysis::summary {

// A loop's times. `launches` are all of its device's that ran freely, in order of start, and
// `transfers` all of its device's. `parts` is by launch.
LoopResult time_loop(const profile::Profile& profile, const loops::Loop& loop,
                     std::span<const profile::Id> launches, std::span<const profile::Id> transfers,
                     const std::vector<BudgetPart>& parts);

// Adds what the host's calls show: its waits, whether it limits the loop, and our own part in that.
void judge_host(const profile::Profile& profile, const loops::Loop& loop,
                std::span<const profile::ApiCall* const> waits, LoopResult& result);

// The calls in which a host thread waits for the device, by process.
std::vector<std::vector<const profile::ApiCall*>> waiting_calls(const profile::Profile& profile);

}  // namespace memroof::analysis::summary
