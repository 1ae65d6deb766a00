#include "guest/sites/schedule.hpp"

#include <algorithm>
#include <utility>

namespace memroof::guest::sites {

std::int64_t Schedule::allowance_ns(std::int64_t now_ns) const {
  constexpr std::int64_t at_first_ns = 2'000'000'000;
  constexpr std::int64_t run_ns_for_each = 200;
  return at_first_ns + (now_ns - began_ns_) / run_ns_for_each;
}

void Schedule::observe(std::size_t key, std::int64_t now_ns, std::int64_t spent_ns) {
  if (!learning_) return;
  ++calls_;
  const std::uint64_t last_call = key != 0 ? std::exchange(last_calls_[key], calls_) : calls_;
  if (last_call == 0) {
    repeated_calls_ = longest_period_ = 0;
  } else if (key != 0) {
    ++repeated_calls_;
    longest_period_ = std::max(longest_period_, calls_ - last_call);
  }
  if (repeated_calls_ < std::max(patience_, longest_period_) && spent_ns < spell_limit_ns_) return;
  constexpr std::int64_t wait_growth = 4;
  constexpr std::int64_t longest_wait_ns = 600'000'000'000;
  learning_ = has_unobserved_work_ = has_new_work_ = false;
  next_check_ns_ = now_ns + check_wait_ns_;
  check_wait_ns_ = std::min(check_wait_ns_ * wait_growth, longest_wait_ns);
}

void Schedule::notice(std::uint32_t stream, std::uint64_t call, std::size_t kernel,
                      std::uint32_t spell) {
  constexpr std::size_t prime = 1'000'003;
  // Each thread's records come in batches of their own, so only near calls are surely neighbours.
  constexpr std::uint64_t near_calls = 4;
  const Latest before = std::exchange(streams_[stream], {call, kernel, spell});
  const bool follows = before.spell == spell && call - before.call <= near_calls;
  const std::size_t alone = (stream + 1) * prime + kernel;
  const std::size_t pair = follows ? alone * prime + before.kernel : alone;
  if (spell != 0) {
    seen_.insert({alone, pair});
  } else {
    has_unobserved_work_ = true;
    has_new_work_ = has_new_work_ || !seen_.contains(pair);
  }
}

void Schedule::tick(std::int64_t now_ns, std::int64_t spent_ns) {
  constexpr std::int64_t least_room_ns = 400'000'000;
  constexpr std::uint64_t most_patience = 16'384;
  const bool due = has_new_work_ || (has_unobserved_work_ && now_ns >= next_check_ns_);
  const std::int64_t room_ns = allowance_ns(now_ns) - spent_ns;
  if (learning() || !due || room_ns < least_room_ns) return;
  // Work that the last spell missed may come only now and then.
  if (has_new_work_) patience_ = std::min(2 * patience_, most_patience);
  // One spell takes only half, so that a long set-up leaves room for the loop.
  spell_limit_ns_ = spent_ns + room_ns / 2;
  learning_ = true;
  ++spell_;
  last_calls_.clear();
  calls_ = repeated_calls_ = longest_period_ = 0;
}

void Schedule::begin_capture() {
  if (!learning()) ++spell_;
  ++captures_;
}

}  // namespace memroof::guest::sites
