#pragma once

#include <array>
#include <string_view>

#include "profile/profile.hpp"

namespace memroof::report {

inline std::string_view word_for(profile::TransferKind kind) { return word_of(kind); }

// Each is empty for `unknown`.

inline std::string_view word_for(Direction direction) {
  if (direction == Direction::unknown) return {};
  return word_of(direction);
}

inline std::string_view word_for(profile::HostMemory memory) {
  if (memory == profile::HostMemory::unknown) return {};
  return word_of(memory);
}

}  // namespace memroof::report
