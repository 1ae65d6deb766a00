#include <gtest/gtest.h>

#include <filesystem>

#include "harness/files.hpp"
#include "targets.hpp"

namespace memroof::fuzz::replay_test {

class Fuzz : public testing::TestWithParam<std::size_t> {
 protected:
  const Target& target = targets()[GetParam()];
};

// A seed that is refused would leave all the code after that check unfuzzed.
TEST_P(Fuzz, SeedsAreAccepted) {
  for (const std::string& seed : target.seeds()) EXPECT_EQ(refusal_of(target, seed), "") << seed;
}

// Undefined behaviour shows only in a build with the sanitizers.
TEST(FuzzFindings, AreReadOrRefusedCleanly) {
  std::size_t replayed = 0;
  for (const Target& target : targets()) {
    std::error_code none;
    for (const auto& entry : std::filesystem::directory_iterator(
             harness::source_path("tests/fuzz/findings") / target.name, none)) {
      EXPECT_NO_THROW(refusal_of(target, harness::read_file(entry))) << entry;
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 0);
}

INSTANTIATE_TEST_SUITE_P(Targets, Fuzz, testing::Range(std::size_t{0}, targets().size()),
                         [](const auto& each) { return std::string(targets()[each.param].name); });

}  // namespace memroof::fuzz::replay_test
