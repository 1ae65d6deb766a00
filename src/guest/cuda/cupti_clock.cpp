#include "guest/cuda/cupti_clock.hpp"

#include <ctime>

#include "cupti/api.hpp"
#include "guest/runtime/session.hpp"

namespace memroof::guest {
namespace {

// Zero if it has none.
std::int64_t cupti_time_ns() {
  std::uint64_t time_ns = 0;
  const bool known = MEMROOF_CUPTI_FUNCTION(cuptiGetTimestamp)(&time_ns) == CUPTI_SUCCESS;
  return known ? static_cast<std::int64_t>(time_ns) : 0;
}

std::int64_t raw_time_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace

bool cupti_clock_was_replaced() {
  // The process may be suspended between the two readings. A count of cycles is decades away.
  constexpr std::int64_t a_year_ns = 32'000'000'000'000'000;
  const std::int64_t time_ns = cupti_time_ns();
  return time_ns != 0 && (time_ns < now_ns() - a_year_ns || time_ns > now_ns() + a_year_ns);
}

bool settle_cupti_clock() {
  if (!cupti_clock_was_replaced()) return true;
  // Under WSL, CUPTI's own choice is this clock.
  const std::int64_t before_ns = raw_time_ns();
  const std::int64_t time_ns = cupti_time_ns();
  if (time_ns < before_ns || time_ns > raw_time_ns()) return false;
  MEMROOF_CUPTI(cuptiActivityRegisterTimestampCallback,
                [] { return static_cast<std::uint64_t>(now_ns()); });
  return true;
}

}  // namespace memroof::guest
