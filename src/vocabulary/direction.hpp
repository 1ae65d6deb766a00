#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace memroof {

enum class Direction : std::uint8_t { unknown, h2d, d2h, d2d, p2p, h2h };  // a fill is d2d

// How files spell the directions, in the order of their values.
constexpr auto words_of(Direction) {
  return std::to_array<std::string_view>({"unknown", "h2d", "d2h", "d2d", "p2p", "h2h"});
}

// The word of any enum that has a words_of.
constexpr auto word_of(auto value) -> typename decltype(words_of(value))::value_type {
  return words_of(value).at(static_cast<std::size_t>(value));
}

constexpr std::string_view phrase_for(Direction direction) {
  constexpr std::array phrases{"unknown direction", "host to device", "device to host",
                               "within the device", "device to peer", "host to host"};
  return phrases.at(static_cast<std::size_t>(direction));
}

}  // namespace memroof
