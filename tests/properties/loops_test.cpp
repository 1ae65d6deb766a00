// Loops that are planted in noise are found, and chance makes none.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/loops/repetition.hpp"
#include "properties/property.hpp"

namespace memroof::properties {
namespace {

using analysis::loops::find_repetitions;
using analysis::loops::Position;
using Kinds = std::vector<std::uint32_t>;

// Sequences are too long to shrink launch by launch, so they grow from one seed.
class Program {
 public:
  Program() : random_(static_cast<std::uint32_t>(any_between(0, 1'000'000))) {}

  [[nodiscard]] Position size() const { return static_cast<Position>(launches_.size()); }
  std::uint32_t below(std::size_t end) { return static_cast<std::uint32_t>(random_() % end); }

  Kinds any_kinds(std::int64_t count, std::uint32_t first, std::size_t choices) {
    Kinds kinds(count);
    std::ranges::generate(kinds, [&] { return first + below(choices); });
    return kinds;
  }

  // Like a model's: an opening, layers that repeat, and a close. It uses 50 kinds from `first` on.
  Kinds any_step(std::uint32_t first) {
    Kinds step{first, first + 1};
    Kinds layer = any_kinds(any_between(3, 14), first + 10, 20);
    for (auto layers = any_between(1, 24); layers > 0; --layers)
      step.insert(step.end(), layer.begin(), layer.end());
    const Kinds close = any_kinds(any_between(4, 12), first + 30, 20);
    step.insert(step.end(), close.begin(), close.end());
    return step;
  }

  void run(const Kinds& kinds) { launches_.insert(launches_.end(), kinds.begin(), kinds.end()); }

  // One launch in fifty is dropped, doubled, or swapped for a variant or with its neighbour.
  void run_with_noise(Kinds step, std::uint32_t variant) {
    for (std::size_t at = 0; at + 1 < step.size(); ++at) {
      const auto fate = below(200);
      if (fate == 0) std::swap(step[at], step[at + 1]);
      if (fate == 1) step[at] = variant;
      if (fate == 2) launches_.push_back(step[at]);
      if (fate != 3) launches_.push_back(step[at]);
    }
    launches_.push_back(step.back());
  }

  [[nodiscard]] auto repetitions() const {
    analysis::loops::Sequence sequence{.kinds = launches_, .joined = std::vector<bool>(size())};
    for (const auto kind : launches_)
      sequence.times_ns.push_back(static_cast<float>(2000 + kind * 7919 % 50'000));
    return find_repetitions(std::move(sequence));
  }

 private:
  std::mt19937 random_;
  Kinds launches_;
};

void require_loop(const std::vector<analysis::loops::Repetition>& found, Position first,
                  Position end, std::int64_t steps) {
  const Position middle = first + (end - first) / 2;
  const auto loop = std::ranges::find_if(found, [&](const auto& each) {
    return each.steps.front().first <= middle && middle < each.steps.back().end;
  });
  require(loop != found.end(), "the loop was not found");
  const double step_size = static_cast<double>(end - first) / static_cast<double>(steps);
  require(std::abs(std::ssize(loop->steps) - steps) <= 2 + steps / 20,
          std::to_string(loop->steps.size()) + " steps for " + std::to_string(steps));
  require(
      loop->steps.front().first + step_size >= first && loop->steps.back().end <= end + step_size,
      "the loop takes in other work");
}

TEST(Loops, ArePlantedInNoiseAndFound) {
  for_all_cases([] {
    Program program;
    program.run(program.any_kinds(any_between(0, 300), 10, 90));
    const Kinds step = program.any_step(0);
    const std::int64_t steps = any_between(20, 200);
    const bool logs = one_time_in(2);
    const Position first = program.size();
    for (std::int64_t number = 1; number <= steps; ++number) {
      program.run_with_noise(step, 100);
      if (logs && number % 10 == 0) program.run({101, 102});
    }
    const Position end = program.size();
    program.run(program.any_kinds(any_between(0, 50), 50, 50));
    require_loop(program.repetitions(), first, end, steps);
  });
}

TEST(Loops, ThatFollowEachOtherAreEachFound) {
  for_all_cases([] {
    Program program;
    std::vector<std::tuple<Position, Position, std::int64_t>> planted;
    for (const std::uint32_t first_kind : {0, 50}) {
      const Kinds step = program.any_step(first_kind);
      const std::int64_t steps = 20 + any_between(3000, 9000) / std::ssize(step);
      const Position first = program.size();
      for (std::int64_t number = 0; number < steps; ++number) program.run_with_noise(step, 100);
      planted.emplace_back(first, program.size(), steps);
    }
    const auto found = program.repetitions();
    for (const auto& [first, end, steps] : planted) require_loop(found, first, end, steps);
  });
}

TEST(Loops, AreNotFoundInRandomSequences) {
  for_all_cases([] {
    Program program;
    const std::int64_t launches = any_of({30, 300, 3000, 30'000});
    program.run(program.any_kinds(launches, 0, any_of({2, 3, 5, 20, 200})));
    require(program.repetitions().empty(), "chance made a loop");
  });
}

}  // namespace
}  // namespace memroof::properties
