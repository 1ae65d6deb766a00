#include "profile/operator_inputs.hpp"

#include <gtest/gtest.h>

namespace memroof::profile {

TEST(OperatorInputs, SurviveAsText) {
  const std::vector<OperatorInput> inputs = {{"bf16", {141, 512}, {512, 1}},
                                             {"f32"},
                                             {},
                                             {.type = "list", .members = {{2, 3}, {}}},
                                             {.type = "scalar", .value = "[2, 2]"}};
  const std::string text = "bf16[141,512]{512,1}; f32; ; list(2,3)(); scalar=[2, 2]";
  EXPECT_EQ(format_inputs(inputs), text);
  EXPECT_TRUE(parse_inputs(text) == inputs);
  for (const auto* broken : {"f32[2", "f32[x]", "f32[2,]", "f32[2]x"})
    EXPECT_FALSE(parse_inputs(broken)) << broken;
}

}  // namespace memroof::profile
