#pragma once

#include <cstdint>
#include <optional>

#include "profile/profile.hpp"

namespace memroof::import::timeline {

// The year 2096. A time and an origin within it can be added, and any two such sums subtracted.
inline constexpr std::int64_t latest_ns = 4'000'000'000'000'000'000;
inline constexpr std::int64_t longest_span_ns = 1'000'000'000'000'000;  // 11 days
// Work that takes longer has a timestamp that was never written.
inline constexpr std::int64_t year_ns = std::int64_t{365} * 86'400 * 1'000'000'000;

inline bool is_usable_span(std::int64_t start_ns, std::int64_t end_ns) {
  return start_ns > -longest_span_ns && end_ns >= start_ns && end_ns < latest_ns &&
         end_ns - start_ns < longest_span_ns;
}

// Empty unless the value is a count that fits.
inline std::optional<std::uint32_t> small_count(std::optional<std::int64_t> value) {
  if (!value || *value < 0 || *value > UINT32_MAX) return std::nullopt;
  return static_cast<std::uint32_t>(*value);
}

inline profile::Loss untimed_work() {
  return {"times-unusable"_id,
          "Launches or transfers have no usable times in the trace. They are counted, and left out "
          "of times and rates.",
          1};
}

inline profile::Loss untimed_call() {
  return {"calls-untimed"_id,
          "API calls or ranges were left out, as their timestamps are unusable.", 1};
}

}  // namespace memroof::import::timeline
