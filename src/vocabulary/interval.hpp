#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace memroof {

struct Interval {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;

  [[nodiscard]] double length_ns() const { return static_cast<double>(end_ns - start_ns); }
  [[nodiscard]] std::int64_t duration_ns() const { return end_ns - start_ns; }
  [[nodiscard]] bool overlaps(const Interval& other) const {
    return start_ns < other.end_ns && other.start_ns < end_ns;
  }
  void include(std::int64_t from_ns, std::int64_t to_ns) {
    start_ns = std::min(start_ns, from_ns);
    end_ns = std::max(end_ns, to_ns);
  }
};

// It overlaps nothing until something is included.
inline constexpr Interval empty_interval{std::numeric_limits<std::int64_t>::max(),
                                         std::numeric_limits<std::int64_t>::min()};

// In order, with those that touch, or that only `bridged_ns` part, joined.
inline std::vector<Interval> merged(std::vector<Interval> intervals, std::int64_t bridged_ns = 0) {
  std::ranges::sort(intervals, {}, &Interval::start_ns);
  std::size_t kept = 0;
  for (const Interval next : intervals) {
    if (kept > 0 && next.start_ns - bridged_ns <= intervals[kept - 1].end_ns) {
      intervals[kept - 1].end_ns = std::max(intervals[kept - 1].end_ns, next.end_ns);
    } else {
      intervals[kept++] = next;
    }
  }
  intervals.resize(kept);
  return intervals;
}

// These take intervals that have been merged.
inline bool holds(const std::vector<Interval>& intervals, std::int64_t time_ns) {
  const auto next = std::ranges::upper_bound(intervals, time_ns, {}, &Interval::end_ns);
  return next != intervals.end() && next->start_ns <= time_ns;
}

inline double overlap_ns(const std::vector<Interval>& intervals, Interval other) {
  double sum_ns = 0;
  for (auto next = std::ranges::upper_bound(intervals, other.start_ns, {}, &Interval::end_ns);
       next != intervals.end() && next->start_ns < other.end_ns; ++next) {
    sum_ns += static_cast<double>(std::min(next->end_ns, other.end_ns) -
                                  std::max(next->start_ns, other.start_ns));
  }
  return sum_ns;
}

inline double length_ns(const std::vector<Interval>& intervals) {
  double sum_ns = 0;
  for (const Interval interval : intervals) sum_ns += interval.length_ns();
  return sum_ns;
}

}  // namespace memroof
