#include "vocabulary/known.hpp"

#include <gtest/gtest.h>

namespace memroof {
namespace {

TEST(Known, ArithmeticPassesOnTheFirstReason) {
  const Known<double> bytes = Unknown("not counted");
  const Known<double> time_ns = Unknown("not timed");
  EXPECT_EQ((bytes / time_ns).why(), "not counted");
  EXPECT_EQ((100 * Known(3.0) / time_ns).why(), "not timed");
  EXPECT_EQ(100 * Known(3.0) / Known(4.0) - 5, 70);
}

TEST(Known, ComparesAsAnOptional) {
  const Known<double> missing = Unknown("one reason");
  const std::optional<double> none;
  EXPECT_TRUE(missing == Known<double>(Unknown("another")));
  EXPECT_TRUE(none == missing && missing == none && missing == std::nullopt);
  EXPECT_FALSE(none < missing || missing < none || missing > 0);
  EXPECT_TRUE(missing < Known(-1.0) && none < Known(-1.0) && std::optional(2.0) > Known(1.0));
}

}  // namespace
}  // namespace memroof
