#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "metrics/evaluation/launch_groups.hpp"
#include "metrics/evaluation/totals.hpp"

namespace memroof::metrics {

// The groups that totals are scaled to.
struct ScalingScope {
  std::size_t groups = 0;
  double weight = 0;
  double time_ns = 0;
};

// One counter's sum, which is scaled to all calls group by group.
class ScaledSum {
 public:
  void add(double value, double weight) {
    if (std::isnan(value)) return;
    ++rows_;
    row_sum_ += value * weight;
    row_weight_ += weight;
  }

  void close(const LaunchGroup& group) {
    if (rows_ == 0) return;
    // A launch that was counted in several runs gives their mean.
    const double scale = group.calls / rows_;
    sum_ += row_sum_ * scale;
    weight_ += row_weight_ * scale;
    reached_ += group.weight;
    counted_ += group.weight * group.borrowed_coverage.value_or(1 / std::max(scale, 1.0));
    ++groups_;
    rows_ = row_sum_ = row_weight_ = 0;
  }

  [[nodiscard]] CounterTotal total(bool averaged, const ScalingScope& scope) const {
    if (groups_ == 0) return {};
    const bool extrapolated = groups_ < scope.groups;
    const double whole = extrapolated ? sum_ / reached_ * scope.weight : sum_;
    constexpr double rounding = 1e-9;
    return {averaged ? sum_ / weight_ : whole, counted_ > 1 - rounding ? 100 : 100 * counted_,
            extrapolated};
  }

 private:
  double rows_ = 0;
  double row_sum_ = 0;
  double row_weight_ = 0;
  double sum_ = 0;
  double weight_ = 0;
  double reached_ = 0;
  double counted_ = 0;
  std::size_t groups_ = 0;
};

}  // namespace memroof::metrics
