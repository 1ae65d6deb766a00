#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace memroof::analysis {

struct Interval {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

// In order, with those that touch joined.
inline std::vector<Interval> merged(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::start_ns);
  std::size_t kept = 0;
  for (const Interval next : intervals) {
    if (kept > 0 && next.start_ns <= intervals[kept - 1].end_ns) {
      intervals[kept - 1].end_ns = std::max(intervals[kept - 1].end_ns, next.end_ns);
    } else {
      intervals[kept++] = next;
    }
  }
  intervals.resize(kept);
  return intervals;
}

}  // namespace memroof::analysis
