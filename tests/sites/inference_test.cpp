#include "import/sites/inference.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace memroof::import::sites {
namespace {

using profile::Id;
using profile::no_id;

// A made program, which knows the true site of every launch.
class Inference : public testing::Test {
 protected:
  void launch(std::uint32_t kernel, std::uint32_t line, int layer = 0, std::uint32_t size = 1) {
    const Id site = table.site({.stack = table.frame(table.frame(no_id, "main.py", caller, "main"),
                                                     "model.py", line, "forward"),
                                .module = builder.name("layers." + std::to_string(layer)),
                                .operator_name = builder.name("aten::mm"),
                                .inputs = builder.name("f32[" + std::to_string(size) + "]")});
    truth.push_back(site);
    work.push_back({kernel, size, spell != 0 ? site : no_id, spell});
  }
  // Like layers, in which kernel 1 has two lines.
  void steps(int count, std::uint32_t size = 1) {
    for (int step = 0; step < count; ++step) {
      launch(9, 5);
      for (int layer = 0; layer < 6; ++layer) {
        for (std::uint32_t line = 10; const std::uint32_t kernel : {1, 2, 1, 3})
          launch(kernel, line++, layer, kernel == 3 ? size : 1);
      }
      launch(8, 20);
    }
  }
  void observed_steps(std::uint32_t number) {
    spell = number;
    steps(3);
    spell = 0;
  }
  // Expects that no launch is said to be anywhere that it is not, and returns how many have no
  // line.
  std::size_t unplaced() {
    found = infer_sites(work, table);
    std::size_t count = 0;
    for (std::size_t at = 0; at < work.size(); ++at) {
      EXPECT_EQ(table.common(found[at], truth[at]), found[at]) << at;
      count += found[at] == no_id || builder.profile.sites[found[at]].stack == no_id ? 1 : 0;
    }
    return count;
  }

  profile::Builder builder;
  SiteTable table{builder};
  std::uint32_t spell = 0;
  std::uint32_t caller = 1;
  std::vector<Issued> work;
  std::vector<Id> truth;
  std::vector<Id> found;
};

TEST_F(Inference, EveryStepOfALoopGetsItsLinesAndLayers) {
  steps(20);
  observed_steps(1);
  steps(50);
  EXPECT_EQ(unplaced(), 0);
  EXPECT_EQ(found, truth);
}

TEST_F(Inference, StepsBetweenTwoCallersKeepAllButTheCaller) {
  observed_steps(1);
  steps(10);
  caller = 2;
  steps(10);
  observed_steps(2);
  EXPECT_EQ(unplaced(), 0);
  const profile::Site between = builder.profile.sites[found[found.size() / 2]];
  EXPECT_EQ(Id(builder.profile.frames[between.stack].caller), no_id);
  EXPECT_EQ(builder.profile.names[between.inputs], "f32[1]");
}

TEST_F(Inference, WorkThatWasNeverSeenGetsNoNeighboursSite) {
  observed_steps(1);
  for (int round = 0; round < 5; ++round) {
    steps(10);
    for (std::uint32_t line = 40; const std::uint32_t kernel : {1, 7, 2, 1}) launch(kernel, line++);
  }
  steps(10);
  const std::size_t count = unplaced();
  EXPECT_GE(count, 5 * 4);
  EXPECT_LE(count, 5 * (4 + 4));
}

TEST_F(Inference, AStepOfAnotherSizeKeepsItsLinesAndLosesItsShapes) {
  observed_steps(1);
  steps(5);
  steps(5, 2);
  EXPECT_EQ(unplaced(), 0);
  EXPECT_EQ(Id(builder.profile.sites[found.back()].inputs), no_id);
}

TEST_F(Inference, ShapesHoldAcrossTheSetUpInTheFirstStep) {
  const auto step = [&](bool sets_up) {
    steps(1);
    launch(4, 30, 0, 7);
    if (sets_up) launch(5, 31);
    launch(6, 32);
  };
  spell = 1;
  step(true);
  step(false);
  steps(1);
  spell = 0;
  launch(4, 30, 0, 7);
  launch(6, 32);
  for (int more = 0; more < 10; ++more) step(false);
  EXPECT_EQ(unplaced(), 0);
  EXPECT_EQ(found, truth);
}

TEST_F(Inference, AnAutotunerDoesNotKeepTheLoopFromBeingPlaced) {
  for (std::uint32_t candidate = 0; candidate < 30; ++candidate) {
    spell = candidate < 20 ? 1 : 0;
    for (int trial = 0; trial < 400; ++trial) {
      launch(50, 90);
      launch(51 + candidate, 91);
    }
  }
  observed_steps(2);
  const std::size_t first = work.size();
  steps(30);
  unplaced();
  EXPECT_TRUE(std::ranges::equal(std::span(found).subspan(first), std::span(truth).subspan(first)));
}

TEST_F(Inference, TwoKernelsStayUnknownAfterAPauseHoweverLongTheyLoop) {
  for (int step = 0; step < 150'000; ++step) {
    spell = step < 50 ? 1 : 0;
    launch(1, 10);
    launch(2, 11);
  }
  work[1000].after_pause = 1;
  EXPECT_EQ(unplaced(), work.size() - 1000);
}

TEST_F(Inference, KernelsInNoOrderAreLeftUnknown) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): tests must repeat
  for (int at = 0; at < 20'000; ++at) {
    spell = at < 1000 ? 1 : 0;
    const auto line = static_cast<std::uint32_t>(random() % 60);
    launch(line % 20, line);
  }
  found = infer_sites(work, table);
  std::size_t wrong = 0;
  for (std::size_t at = 1000; at < work.size(); ++at)
    wrong += table.common(found[at], truth[at]) != found[at] ? 1 : 0;
  EXPECT_LE(wrong, 19);  // one in a thousand, which follow a seen order by chance
}

}  // namespace
}  // namespace memroof::import::sites
