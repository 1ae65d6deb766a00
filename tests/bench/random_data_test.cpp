#include "bench/random_data.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <set>

#include "bench/jobs.hpp"

namespace memroof::bench::test {
namespace {

double decoded_bits(std::uint64_t bits, Element element) {
  return value_at(Pattern{.set = bits}, element, 0);
}

TEST(RandomData, DecodesEachFormat) {
  EXPECT_EQ(decoded_bits(std::bit_cast<std::uint64_t>(-0.1), Element::f64), -0.1);
  EXPECT_EQ(decoded_bits(std::bit_cast<std::uint32_t>(0.1F), Element::f32), 0.1F);
  EXPECT_EQ(decoded_bits(0x7BFF, Element::f16), 65504);
  EXPECT_EQ(decoded_bits(0x0001, Element::f16), 0x1p-24);
  EXPECT_EQ(decoded_bits(0xC049, Element::bf16), -3.140625);
  EXPECT_EQ(decoded_bits(0x3C, Element::f8), 1.5);
  EXPECT_EQ(decoded_bits(0x80, Element::i8), -128);
  EXPECT_EQ(rounding_error(Element::f16), 0x1p-11);
}

TEST(RandomData, ValuesAreVariedAndNearOne) {
  using enum Element;
  for (const Element type : {f64, f32, f16, bf16, f8}) {
    std::set<double> seen;
    for (int index = 0; index < 2000; ++index) {
      const double value = value_at(random_values(type, 1), type, index);
      EXPECT_TRUE(std::abs(value) >= 0.125 && std::abs(value) < 2) << value;
      seen.insert(value);
    }
    EXPECT_GE(seen.size(), type == f8 ? 64 : 800);
    EXPECT_TRUE(std::isnan(value_at(poison, type, 3)));
  }
}

TEST(RandomData, ChecksumAddsBothHalvesOfEachWord) {
  EXPECT_EQ(checksum_of(Pattern{.set = 0x00000002'FFFFFFFF}, 8, 80), 10);
}

}  // namespace
}  // namespace memroof::bench::test
