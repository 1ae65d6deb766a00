#pragma once

#include <array>
#include <string_view>

#include "profile/profile.hpp"

namespace memroof::report {

inline std::string_view word_for(profile::TransferKind kind) { return word_of(kind); }

// Each is empty for `unknown`.

inline std::string_view word_for(profile::Direction direction) {
  if (direction == profile::Direction::unknown) return {};
  return word_of(direction);
}

inline std::string_view phrase_for(profile::Direction direction) {
  constexpr std::array phrases{"",
                               "host to device",
                               "device to host",
                               "within the device",
                               "device to peer",
                               "host to host"};
  return phrases.at(static_cast<std::size_t>(direction));
}

inline std::string_view word_for(profile::HostMemory memory) {
  if (memory == profile::HostMemory::unknown) return {};
  return word_of(memory);
}

}  // namespace memroof::report
