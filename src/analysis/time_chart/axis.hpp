#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/scope/work_set.hpp"
#include "analysis/time_chart/time_chart.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::time_chart {

// Turns one device's times into the chart's.
class Axis {
 public:
  // `selected` is the device's selected work. Without any, the axis covers the device's samples.
  Axis(const profile::Profile& profile, profile::Id device, scope::WorkView selected,
       bool filtered);

  // Empty if the device has nothing timed.
  [[nodiscard]] const std::optional<DeviceSpan>& span() const { return span_; }

  // Empty if it has no times, or lies outside the span.
  [[nodiscard]] std::optional<Interval> place(std::int64_t start_ns, std::int64_t end_ns) const;

 private:
  struct Busy : Interval {
    std::int64_t placed_at_ns = 0;
  };

  [[nodiscard]] std::optional<Interval> offsets(std::int64_t start_ns, std::int64_t end_ns) const;
  void close_gaps(std::vector<Interval> work);

  std::int64_t origin_ns_;
  std::optional<DeviceSpan> span_;
  std::vector<Busy> busy_;  // only where the gaps are closed
};

}  // namespace memroof::analysis::time_chart
