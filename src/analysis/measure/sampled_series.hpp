#pragma once

#include <future>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "analysis/attribution/attribution.hpp"
#include "analysis/measure/measurement.hpp"
#include "metrics/evaluator.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::measure {

// One entry for each counter of a series, but for its clock.
using Estimates = std::vector<attribution::Estimate>;

// Turns one series' attributed counters into traffic with error bars.
class SampledSeries {
 public:
  SampledSeries(const profile::Profile& profile, const profile::SampleSeries& series,
                const metrics::Evaluator& evaluator, const devices::Hardware& hardware,
                scope::WorkView work);

  // Worked out at the first call, which may be on any thread and needs `work` to be there still.
  [[nodiscard]] const attribution::Attribution& split() const { return split_.get(); }

  // Whoever caused them.
  [[nodiscard]] Estimates in_window(std::int64_t from_ns, std::int64_t to_ns) const;
  [[nodiscard]] Estimates in_whole() const {
    return in_window(series_->start_ns.front(), series_->end_ns.back());
  }
  // One of the parts of attribution::Unattributed.
  [[nodiscard]] Estimates unattributed(double attribution::Unattributed::* part) const;

  // The cores' mean clock in those times, from some hundred samples. Nothing if it was not sampled.
  [[nodiscard]] std::optional<double> clock_hz(std::span<const Interval> times) const;

  [[nodiscard]] metrics::Readings readings(const Estimates& estimates,
                                           std::optional<double> time_ns,
                                           std::optional<double> clock_hz = std::nullopt) const;
  // `readings` must come from these estimates.
  [[nodiscard]] Known<Traffic> level(const Estimates& estimates, const metrics::Readings& readings,
                                     Level level) const;
  [[nodiscard]] Known<Traffic> hbm(const Estimates& estimates) const;

 private:
  // For each byte metric, the bytes that one count of each counter stands for.
  using Weights = std::map<std::string_view, std::vector<double>>;

  [[nodiscard]] std::optional<std::size_t> find_clock() const;
  [[nodiscard]] std::vector<std::string> counters_but_clock() const;
  [[nodiscard]] Weights probe_weights() const;
  [[nodiscard]] attribution::Limits limits(const devices::Hardware& hardware) const;
  [[nodiscard]] attribution::Estimate combine(const Estimates& estimates,
                                              std::string_view metric) const;

  const profile::SampleSeries* series_;
  metrics::Evaluator evaluator_;
  std::optional<std::size_t> clock_column_;
  std::vector<std::string> counters_;  // those of the estimates
  Weights weights_;
  std::shared_future<attribution::Attribution> split_;
};

Method method_of(attribution::Method method);

}  // namespace memroof::analysis::measure
