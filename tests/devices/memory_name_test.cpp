#include "devices/memory_name.hpp"

#include <gtest/gtest.h>

namespace memroof::devices {

TEST(MemoryName, FollowsTheBoard) {
  EXPECT_EQ(memory_of_board("NVIDIA H200"), "HBM");
  EXPECT_EQ(memory_of_board("Tesla T4"), "DRAM");
  EXPECT_EQ(memory_of_board("some later board"), "DRAM");
}

TEST(MemoryName, LeavesColumnsAndUsersNamesAlone) {
  EXPECT_EQ(with_memory_named("HBM    320\nL2     900", "DRAM"), "DRAM   320\nL2     900");
  EXPECT_EQ(with_memory_named("HBM moved copy_HBM and HBM2", "DRAM"),
            "DRAM moved copy_HBM and HBM2");
}

}  // namespace memroof::devices
