#pragma once

#include <cstdint>
#include <unordered_set>
#include <vector>

namespace memroof::guest::footprint {

// Finds loops while the program runs, so that a few whole steps of each can be measured. A loop is
// found when the latest launches are one sequence twice over. A model's layers are a loop too, and
// so the step around them is found later, as a loop of its own.
class LoopWatch {
 public:
  // The analysis takes the second, which has others on both sides. An even number is fair to
  // buffers that swap their roles in each step.
  static constexpr std::uint32_t measured_steps = 4;

  // Call it for every launch, with a hash of its kernel's name.
  void notice(std::size_t kernel);

  // The period of a loop that has not been measured, or 0. From then on it counts as measured.
  std::uint32_t take_new_loop();

  // Whether all launches have long been steps of a loop that was taken.
  [[nodiscard]] bool is_steady() const { return steady_; }

 private:
  std::vector<std::size_t> history_;
  std::unordered_set<std::size_t> kernels_;
  std::unordered_set<std::size_t> loops_;
  std::size_t since_new_kernel_ = 0;
  std::size_t since_search_ = 0;
  bool steady_ = false;
};

}  // namespace memroof::guest::footprint
