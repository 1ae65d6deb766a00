#include "bench/clocks.hpp"

#include <gtest/gtest.h>

#include "harness/files.hpp"

namespace memroof::bench::test {
namespace {

TEST(Clocks, ComeFromAmdgpuSensorsOrAreUnknown) {
  const harness::TempFolder pci;
  pci.write("0000:fe:1f.7/hwmon/hwmon3/freq1_input", "2100000000\n");
  const Clocks clocks = clock_reader("0000:fe:1f.7", pci.path())();
  EXPECT_EQ(clocks.shader_hz, 2.1e9);
  EXPECT_EQ(clocks.memory_hz, std::nullopt);
  EXPECT_EQ(clock_reader("0000:fe:1f.6", pci.path())().shader_hz, std::nullopt);
}

}  // namespace
}  // namespace memroof::bench::test
