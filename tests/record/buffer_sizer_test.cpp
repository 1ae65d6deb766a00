#include "guest/cuda/buffer_sizer.hpp"

#include <gtest/gtest.h>

namespace memroof::guest {

TEST(BufferSizer, GrowsWithFinishedWorkAndForgetsItAfterTwoPeriods) {
  BufferSizer sizer;
  EXPECT_EQ(sizer.next_bytes(), 2048);
  sizer.note_finished(10'000);
  EXPECT_EQ(sizer.next_bytes(), 8192);
  sizer.note_finished(10'000'000);
  sizer.start_period();
  EXPECT_EQ(sizer.next_bytes(), 512 * 1024);
  sizer.start_period();
  EXPECT_EQ(sizer.next_bytes(), 2048);
}

}  // namespace memroof::guest
