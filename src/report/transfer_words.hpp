#pragma once

#include <array>
#include <string_view>

#include "profile/profile.hpp"
#include "profile/transfer_words.hpp"

namespace memroof::report {

inline std::string_view word_for(profile::TransferKind kind) {
  return profile::transfer_kind_words.at(static_cast<std::size_t>(kind));
}

// Each is empty for `unknown`.

inline std::string_view word_for(profile::Direction direction) {
  if (direction == profile::Direction::unknown) return {};
  return profile::direction_words.at(static_cast<std::size_t>(direction));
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
  return profile::host_memory_words.at(static_cast<std::size_t>(memory));
}

}  // namespace memroof::report
