#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "vocabulary/data_type.hpp"

// Test data is a hash of its position. The device fills gigabytes in milliseconds, and the host
// recomputes just the elements that it checks.
namespace memroof::bench {

// The contents of a buffer, in 8-byte words: random bits where `keep` has ones, plus `set`.
struct Pattern {
  std::uint64_t seed = 0;
  std::uint64_t keep = 0;
  std::uint64_t set = 0;

  [[nodiscard]] constexpr std::uint64_t word(std::uint64_t index) const {
    std::uint64_t bits = (index + (seed << 40)) * 0x9E3779B97F4A7C15;  // SplitMix64
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return ((bits ^ (bits >> 31)) & keep) | set;
  }
};

inline constexpr Pattern zeros{};
// NaN in every floating-point type, so that an element that was never written cannot pass.
inline constexpr Pattern poison{.set = ~std::uint64_t{0}};

// Floating-point values of either sign from 1/8 up to 2, or integers of their whole range.
Pattern random_values(Element element, std::uint64_t seed);

// Element `index` of a pattern, or of bytes fetched from the device.
double value_at(const Pattern& pattern, Element element, std::uint64_t index);
double value_at(const std::byte* data, Element element, std::size_t index);

// The wrapping sum of the 32-bit words in a range of a pattern, as the read kernels compute it.
std::uint32_t checksum_of(const Pattern& pattern, std::size_t first_byte, std::size_t bytes);

// Half the gap between 1 and the next value: the largest relative error of one rounding.
double rounding_error(Element element);

}  // namespace memroof::bench
