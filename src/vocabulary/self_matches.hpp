#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace memroof {

// For each distance below `distances`, how far a sequence equals itself at that distance, counted
// from its end. That of distance 0 is 0. This is the Z algorithm.
std::vector<std::size_t> self_matches_from_end(const auto& keys, std::size_t distances) {
  const std::size_t count = keys.size();
  const auto from_end = [&](std::size_t back) { return keys[count - 1 - back]; };
  std::vector<std::size_t> lengths(distances);
  for (std::size_t shift = 1, left = 0, right = 0; shift < distances; ++shift) {
    std::size_t& length = lengths[shift];
    if (shift < right) length = std::min(right - shift, lengths[shift - left]);
    while (shift + length < count && from_end(length) == from_end(shift + length)) ++length;
    if (shift + length <= right) continue;
    left = shift;
    right = shift + length;
  }
  return lengths;
}

}  // namespace memroof
