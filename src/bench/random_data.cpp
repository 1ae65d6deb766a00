#include "bench/random_data.hpp"

#include <cmath>
#include <cstring>
#include <limits>

namespace memroof::bench {
namespace {

int fraction_bits(const DataType& format) { return format.bits - 1 - format.exponent_bits; }

std::uint64_t ones(int count) { return count == 64 ? ~0ULL : (1ULL << count) - 1; }

double decoded(std::uint64_t bits, Element element) {
  if (element == Element::i8) return static_cast<std::int8_t>(bits);
  if (element == Element::i32) return static_cast<std::int32_t>(bits);
  const DataType format = type_of(element);
  const int places = fraction_bits(format);
  const auto exponent = static_cast<int>((bits >> places) & ones(format.exponent_bits));
  const auto top = static_cast<int>(ones(format.exponent_bits));
  if (exponent == top) return std::numeric_limits<double>::quiet_NaN();
  const std::uint64_t digits = (bits & ones(places)) | (exponent > 0 ? 1ULL << places : 0);
  const double size =
      std::ldexp(static_cast<double>(digits), (exponent > 0 ? exponent : 1) - top / 2 - places);
  return (bits >> (bytes_of(element) * 8 - 1) & 1) != 0 ? -size : size;
}

}  // namespace

Pattern random_values(Element element, std::uint64_t seed) {
  const DataType format = type_of(element);
  if (format.exponent_bits == 0) return {seed, ones(64), 0};
  const int places = fraction_bits(format);
  const std::uint64_t keep = 1ULL << (bytes_of(element) * 8 - 1) | ones(places + 2);
  const std::uint64_t exponent_of_an_eighth = ones(format.exponent_bits - 1) - 3;
  const std::uint64_t in_every_element = ones(64) / ones(bytes_of(element) * 8);
  return {seed, keep * in_every_element, (exponent_of_an_eighth << places) * in_every_element};
}

double value_at(const Pattern& pattern, Element element, std::uint64_t index) {
  const std::uint64_t byte = index * bytes_of(element);
  return decoded(pattern.word(byte / 8) >> (byte % 8 * 8), element);
}

double value_at(const std::byte* data, Element element, std::size_t index) {
  const std::size_t bytes = bytes_of(element);
  std::uint64_t bits = 0;
  std::memcpy(&bits, data + index * bytes, bytes);
  return decoded(bits, element);
}

std::uint32_t checksum_of(const Pattern& pattern, std::size_t first_byte, std::size_t bytes) {
  std::uint64_t sum = 0;
  for (std::size_t index = first_byte / 8; index < (first_byte + bytes) / 8; ++index) {
    const std::uint64_t word = pattern.word(index);
    sum += word + (word >> 32);
  }
  return static_cast<std::uint32_t>(sum);
}

double rounding_error(Element element) {
  const DataType format = type_of(element);
  if (format.exponent_bits == 0) return 0;
  return std::ldexp(1, -1 - (element == Element::tf32 ? 10 : fraction_bits(format)));
}

}  // namespace memroof::bench
