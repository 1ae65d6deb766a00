#pragma once

// Finds, for each launch of one pass, the same launch in another.

#include <cstddef>
#include <span>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::import {

// Each table gives, for a row of `other`, its counterpart in `base`, or no_id.
struct Pairing {
  std::vector<profile::Id> devices;
  std::vector<profile::Id> processes;
  std::vector<profile::Id> launches;
  std::size_t paired_launches = 0;
};

// A launch's identity is its process, device, kernel name, and number of blocks and of threads.
// Launches of one identity pair by their timestamps if those agree; else in order, if both sides
// have as many; else by dispatch id, if the ids that both hold agree; else in order.
Pairing pair_launches(const profile::Profile& base, const profile::Profile& other);

// The rows of launches that have a counterpart in `pairs`, under the counterpart's id.
profile::CounterTable paired_rows(const profile::CounterTable& table,
                                  std::span<const profile::Id> pairs);

}  // namespace memroof::import
