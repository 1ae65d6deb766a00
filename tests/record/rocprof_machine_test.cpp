#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "record/amd/machine.hpp"

namespace memroof::record::amd {
namespace {

TEST(AmdMachine, NamesEachVisibleGpusTarget) {
  const harness::TempFolder nodes;
  nodes.write("0/properties", "cpu_cores_count 64\nsimd_count 0\ngfx_target_version 0\n");
  nodes.write("1/properties", "simd_count 440\nsimd_per_cu 4\ngfx_target_version 90010\n");
  nodes.write("2/properties", "simd_count 80\nsimd_per_cu 2\ngfx_target_version 110501\n");
  nodes.write("3/properties", "");  // hidden by a container
  EXPECT_THAT(find_gpus(nodes.path()),
              testing::UnorderedElementsAre(testing::FieldsAre("gfx90a", 110),
                                            testing::FieldsAre("gfx1151", 40)));
  EXPECT_THAT(find_gpus(nodes / "no driver"), testing::IsEmpty());
}

}  // namespace
}  // namespace memroof::record::amd
