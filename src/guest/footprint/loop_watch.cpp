#include "guest/footprint/loop_watch.hpp"

#include <algorithm>
#include <span>

#include "vocabulary/self_matches.hpp"

namespace memroof::guest::footprint {
namespace {

constexpr std::size_t longest_period = 100'000;

struct Repetition {
  std::size_t period = 0;
  std::size_t length = 0;
};

// The longest period with which the launches end twice over, and which is not a shorter one
// repeated.
Repetition last_repetition(std::span<const std::size_t> launches) {
  const auto matched = self_matches_from_end(launches, launches.size() / 2 + 1);
  Repetition found;
  for (std::size_t shift = 1; shift < matched.size(); ++shift) {
    const std::size_t length = matched[shift];
    if (length >= shift && 2 * shift > found.length) found = {shift, shift + length};
  }
  return found;
}

}  // namespace

void LoopWatch::notice(std::size_t kernel) {
  if (history_.size() == 4 * longest_period)
    history_.erase(history_.begin(), history_.end() - 2 * longest_period);
  history_.push_back(kernel);
  ++since_search_;
  ++since_new_kernel_;
  if (kernels_.insert(kernel).second) {
    since_new_kernel_ = 0;
    steady_ = false;
  }
}

std::uint32_t LoopWatch::take_new_loop() {
  // A search costs as much as the launches that it goes over, so it comes ever more seldom.
  constexpr std::size_t searches_in_a_doubling = 16;
  const std::size_t reach = std::min(since_new_kernel_, longest_period);
  if (since_search_ * searches_in_a_doubling < reach) return 0;
  since_search_ = 0;
  const auto latest = std::span(history_).last(std::min(history_.size(), 2 * reach));
  const Repetition found = last_repetition(latest);
  if (found.period == 0) return 0;
  // This sum is the same wherever the step is taken to start.
  std::size_t loop = 0;
  for (std::size_t at = latest.size() - found.period; at < latest.size(); ++at)
    loop += (latest[at - 1] >> 1U | 1U) * (latest[at] ^ latest[at] >> 29U);
  const bool is_new = loops_.insert(loop).second;
  constexpr std::size_t steady_steps = 8;
  steady_ = !is_new && found.length >= std::max(steady_steps * found.period, reach / 2);
  return is_new ? static_cast<std::uint32_t>(found.period) : 0;
}

}  // namespace memroof::guest::footprint
