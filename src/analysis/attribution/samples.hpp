#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::analysis::attribution {

// Inside attribution, times are doubles: nanoseconds since the start of the first sample.
struct Span {
  double start = 0;
  double end = 0;

  [[nodiscard]] double length() const { return end - start; }
  [[nodiscard]] Span widened(double by) const { return {start - by, end + by}; }
  [[nodiscard]] Span moved(double by) const { return {start + by, end + by}; }
  [[nodiscard]] Span clipped(Span to) const {
    return {std::max(start, to.start), std::min(end, to.end)};
  }
  [[nodiscard]] double overlap(Span other) const { return std::max(0.0, clipped(other).length()); }
};

// A series on attribution's clock, and the time that it does not cover.
class Samples {
 public:
  Samples(const profile::SampleSeries& series, std::optional<std::size_t> clock_column);

  [[nodiscard]] std::size_t size() const { return series_->size(); }
  [[nodiscard]] std::size_t counters() const { return counters_; }
  [[nodiscard]] double count(std::size_t sample, std::size_t counter) const {
    return series_->at(sample, counter < clock_column_ ? counter : counter + 1);
  }
  [[nodiscard]] Span span(std::size_t sample) const {
    return {time(series_->start_ns[sample]), time(series_->end_ns[sample])};
  }
  [[nodiscard]] double time(std::int64_t raw_ns) const {
    std::int64_t offset_ns = 0;
    // A window that is open on one side passes the largest or smallest integer.
    if (__builtin_sub_overflow(raw_ns, origin_ns_, &offset_ns)) return static_cast<double>(raw_ns);
    return static_cast<double>(offset_ns);
  }

  // False for a sample that holds an impossible count. Its time is a gap.
  [[nodiscard]] bool usable(std::size_t sample) const { return usable_[sample]; }
  [[nodiscard]] std::size_t first_ending_after(double time_ns) const;

  // The usual length of a sample; merged idle samples are longer.
  [[nodiscard]] double interval_ns() const { return interval_ns_; }
  // 1 at an interval of 20 us or finer, falling towards 0 as samples get longer.
  [[nodiscard]] double sharpness() const { return std::min(1.0, 20e3 / interval_ns_); }

  // In time order: all time before the first sample, each gap, and all time after the last sample.
  [[nodiscard]] const std::vector<Span>& holes() const { return holes_; }
  [[nodiscard]] std::size_t first_hole_ending_after(double time_ns) const;
  [[nodiscard]] double missing_ns(Span span) const;

 private:
  const profile::SampleSeries* series_;
  std::size_t counters_;
  std::size_t clock_column_;
  std::int64_t origin_ns_ = 0;
  double interval_ns_ = 1;
  std::vector<bool> usable_;
  std::vector<Span> holes_;
};

}  // namespace memroof::analysis::attribution
