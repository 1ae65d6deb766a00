#pragma once

// Finds what repeats in a sequence of launches. It knows nothing of clocks, devices or shapes.
//
//   x y | E A B A B H | E A B A B H | E A B A B H log | E A B A B H | z
//
// A kernel, or a pair of kernels, that comes once a step cuts the sequence into steps. Several such
// anchors are tried, and each trial is one pass, so the cost is linear. docs/internals/loops.md has
// the rules.

#include <cstdint>
#include <optional>
#include <vector>

namespace memroof::analysis::loops {

using Position = std::uint32_t;

// One entry for each launch, in the order of issue.
struct Sequence {
  std::vector<std::uint32_t> kinds;  // small numbers, one for each kernel
  std::vector<float> times_ns;
  std::vector<bool> joined;  // in one graph launch with the launch before it
  // Where the program says that steps begin: one ascending list for each series of ranges.
  std::vector<std::vector<Position>> declared;
};

struct Part {
  Position first = 0;
  Position end = 0;

  [[nodiscard]] Position size() const { return end - first; }
};

struct Repetition {
  std::vector<Part> steps;              // in order; other work may lie between two
  std::size_t kinds = 0;                // of kernel in a typical step
  std::optional<std::size_t> declared;  // the list of Sequence::declared that gave the steps
};

inline constexpr std::size_t fewest_steps = 3;

// Those that take the most time come first. No launch is in two.
std::vector<Repetition> find_repetitions(Sequence sequence);

}  // namespace memroof::analysis::loops
