#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace memroof {

// Counters see the first four, which go from the cores outwards; `lds` is shared memory. Only
// benchmarks see `last_level`, a cache between L2 and HBM such as AMD's Infinity Cache.
enum class Level : std::uint8_t { lds, l1, l2, hbm, last_level };
inline constexpr std::array all_levels{Level::lds, Level::l1, Level::l2, Level::hbm};

constexpr std::string_view name_of(Level level) {
  constexpr std::array names{"lds", "l1", "l2", "hbm", "last_level"};
  return names.at(static_cast<std::size_t>(level));
}

// A value for each of all_levels.
template <typename Value>
struct PerLevel {
  std::array<Value, all_levels.size()> values{};

  Value& operator[](Level level) { return values[static_cast<std::size_t>(level)]; }
  const Value& operator[](Level level) const { return values[static_cast<std::size_t>(level)]; }
};

}  // namespace memroof
