#include "analysis/measure/sampled_series.hpp"

#include <algorithm>
#include <cmath>

namespace memroof::analysis::measure {

Method method_of(attribution::Method method) {
  return method == attribution::Method::fitted ? Method::fitted : Method::sampled;
}

SampledSeries::SampledSeries(const profile::Profile& profile, const profile::SampleSeries& series,
                             const metrics::Evaluator& evaluator, const devices::Hardware& hardware,
                             scope::WorkView work)
    : series_(&series),
      evaluator_(evaluator),
      clock_column_(find_clock()),
      counters_(counters_but_clock()),
      weights_(probe_weights()),
      split_(
          std::async(std::launch::deferred, [&profile, &series, work, limits = limits(hardware)] {
            return attribution::Attribution(profile, series, limits, work);
          })) {}

std::optional<std::size_t> SampledSeries::find_clock() const {
  for (std::size_t column = 0; column < series_->counters.size(); ++column) {
    if (series_->counters.size() > 1 &&
        evaluator_.over({{series_->counters[column], 1}}, 1).value(metrics::id::clock_cycles)) {
      return column;
    }
  }
  return std::nullopt;
}

std::vector<std::string> SampledSeries::counters_but_clock() const {
  std::vector<std::string> counters = series_->counters;
  if (clock_column_) counters.erase(counters.begin() + static_cast<std::ptrdiff_t>(*clock_column_));
  return counters;
}

std::optional<double> SampledSeries::clock_hz(std::span<const Interval> times) const {
  constexpr std::size_t probes = 256;
  if (!clock_column_ || times.empty()) return std::nullopt;
  const auto in_each = static_cast<std::int64_t>(probes / times.size() + 1);
  double cycles = 0;
  double time_ns = 0;
  for (const Interval time : times) {
    for (std::int64_t probe = 0; probe < in_each; ++probe) {
      const std::int64_t at_ns = time.start_ns + (time.end_ns - time.start_ns) / in_each * probe;
      const auto sample = static_cast<std::size_t>(
          std::ranges::upper_bound(series_->end_ns, at_ns) - series_->end_ns.begin());
      if (sample == series_->size() || series_->start_ns[sample] > at_ns) continue;
      const double count = series_->at(sample, *clock_column_);
      if (!profile::is_possible_count(count)) continue;
      cycles += count * time.length_ns() /
                static_cast<double>(series_->end_ns[sample] - series_->start_ns[sample]);
      time_ns += time.length_ns();
    }
  }
  return cycles > 0 ? std::optional(1e9 * cycles / time_ns) : std::nullopt;
}

// The formulas are data, so their slopes are found by nudging one counter at a time.
SampledSeries::Weights SampledSeries::probe_weights() const {
  constexpr double count = 0x1p30;
  constexpr double nudge = 0x1p20;
  constexpr double one_second_ns = 1e9;
  std::map<std::string, double> totals;
  for (const auto& counter : counters_) totals[counter] = count;
  const auto base = evaluator_.over(totals, one_second_ns);

  Weights weights;
  for (const auto& counter : counters_) {
    auto nudged_totals = totals;
    nudged_totals[counter] += nudge;
    const auto nudged = evaluator_.over(nudged_totals, one_second_ns);
    for (const auto& ids : level_metrics.values) {
      for (const auto id : {ids.read, ids.write, ids.total}) {
        const auto before = base.value(id);
        const auto after = nudged.value(id);
        weights[id].push_back(before && after ? (*after - *before) / nudge : 0);
      }
    }
  }
  return weights;
}

attribution::Limits SampledSeries::limits(const devices::Hardware& hardware) const {
  attribution::Limits limits{.clock_column = clock_column_};
  if (weights_.empty()) return limits;
  const auto& reads = weights_.at(metrics::id::hbm_read_bytes);
  limits.timely_counter = static_cast<std::size_t>(std::ranges::max_element(reads) - reads.begin());
  if (!hardware.hbm_peak) return limits;
  for (const double weight : weights_.at(metrics::id::hbm_bytes)) {
    limits.peak_per_s.push_back(weight > 0 ? std::optional(hardware.hbm_peak->value / weight)
                                           : std::nullopt);
  }
  return limits;
}

Estimates SampledSeries::in_window(std::int64_t from_ns, std::int64_t to_ns) const {
  Estimates estimates;
  for (const auto& window : split().window(from_ns, to_ns)) {
    estimates.push_back({.total = window.total,
                         .error = window.error,
                         .coverage = window.coverage,
                         .unknown = window.coverage > 0 ? "" : "no sample covers this time"});
  }
  return estimates;
}

Estimates SampledSeries::unattributed(double attribution::Unattributed::* part) const {
  Estimates estimates;
  for (const auto& counts : split().unattributed()) {
    estimates.push_back({.total = counts.*part, .coverage = 1});
  }
  return estimates;
}

metrics::Readings SampledSeries::readings(const Estimates& estimates, std::optional<double> time_ns,
                                          std::optional<double> clock_hz) const {
  std::map<std::string, double> totals;
  if (time_ns && clock_hz) totals[series_->counters[*clock_column_]] = *clock_hz * *time_ns / 1e9;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    if (estimates[i].known()) totals[counters_[i]] = estimates[i].total;
  }
  return evaluator_.over(totals, time_ns);
}

// The counters of a series err together, so their errors add.
attribution::Estimate SampledSeries::combine(const Estimates& estimates,
                                             std::string_view metric) const {
  attribution::Estimate combined{.coverage = 1};
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const double weight = weights_.at(metric)[i];
    if (weight == 0) continue;
    combined.error += std::abs(weight) * estimates[i].error;
    combined.method = std::max(combined.method, estimates[i].method);
    combined.coverage = std::min(combined.coverage, estimates[i].coverage);
    if (!estimates[i].known()) combined.unknown = estimates[i].unknown;
  }
  return combined;
}

Known<Traffic> SampledSeries::level(const Estimates& estimates, const metrics::Readings& readings,
                                    Level level) const {
  const LevelMetrics& ids = level_metrics[level];
  const auto read = combine(estimates, ids.read);
  const auto write = combine(estimates, ids.write);
  const auto total = combine(estimates, ids.total);
  Known<Traffic> measure = level_in(readings, level);
  if (!measure) return total.known() ? measure : Unknown(total.unknown);

  Traffic& traffic = *measure;
  const auto settle = [&](const attribution::Estimate& estimate, Known<double>& bytes,
                          std::optional<double>& error) {
    if (!estimate.known()) bytes = Unknown(estimate.unknown);
    if (!bytes) return;
    error = estimate.error;
    traffic.method = std::max(traffic.method, method_of(estimate.method));
    traffic.coverage_pct = std::min(traffic.coverage_pct, 100 * estimate.coverage);
  };
  traffic.coverage_pct = 100;
  settle(read, traffic.read_bytes, traffic.read_error_bytes);
  settle(write, traffic.write_bytes, traffic.write_error_bytes);
  settle(total, traffic.bytes, traffic.error_bytes);
  if (traffic.read_bytes || traffic.write_bytes || traffic.bytes) return measure;
  return Unknown(total.unknown);
}

Known<Traffic> SampledSeries::hbm(const Estimates& estimates) const {
  return level(estimates, readings(estimates, std::nullopt), Level::hbm);
}

}  // namespace memroof::analysis::measure
