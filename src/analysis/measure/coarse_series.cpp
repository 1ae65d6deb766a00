#include "analysis/measure/coarse_series.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "devices/gpm.hpp"

namespace memroof::analysis::measure {
namespace {

constexpr std::array<std::int64_t, 2> gpm_lags_ns{
    0, std::chrono::nanoseconds(devices::gpm::refresh_period).count()};
// GPM against counted bytes, and the traffic of making a context, which is not traced.
constexpr double gpm_relative_error = 0.02;
constexpr double gpm_floor_bytes = 2e9;

// A copy to or from the host draws on HBM at no more than about this share of a kernel's rate.
double weight_of(const profile::Transfer& transfer) {
  if (transfer.direction == Direction::h2h) return 0;
  return transfer.direction == Direction::h2d || transfer.direction == Direction::d2h ? 0.02 : 1;
}

Known<Traffic> gpm_measure(double bytes, double relative_error, double coverage) {
  const Unknown together("NVML's GPM gives reads and writes together");
  return Traffic{
      .read_bytes = together,
      .write_bytes = together,
      .bytes = bytes,
      .method = Method::sampled,
      .coverage_pct = 100 * coverage,
      .error_bytes = bytes * (gpm_relative_error + relative_error) + gpm_floor_bytes,
      .note = "From NVML's GPM: the whole GPU's reads and writes together, ten times a second."};
}

}  // namespace

// Sums over the samples that some work has to itself.
struct CoarseSeries::Fit {
  double bytes = 0;
  double shared_bytes = 0;  // the part given to the little other work in them
  Load load_ns{};

  [[nodiscard]] double time_ns() const { return std::midpoint(load_ns[0], load_ns[1]); }
  [[nodiscard]] double timing_error() const {
    return time_ns() > 0 ? std::abs(load_ns[0] - load_ns[1]) / 2 / time_ns() : 1;
  }
};

bool CoarseSeries::can_read(const profile::SampleSeries& series) {
  return series.counters.size() == 1 && series.counters[0] == devices::gpm::hbm_bytes_counter;
}

CoarseSeries::CoarseSeries(const profile::Profile& profile, const profile::SampleSeries& series,
                           scope::WorkView on_device)
    : profile_(&profile), series_(&series), all_work_(loads_of(on_device)) {}

CoarseSeries::Loads CoarseSeries::loads_of(scope::WorkView work) const {
  Loads loads;
  const auto add = [&](const profile::Work& item, double weight) {
    if (!item.timed() || item.duration_ns() <= 0 || weight == 0) return;
    loads.total_ns += weight * static_cast<double>(item.duration_ns());
    for (std::size_t lag = 0; lag < gpm_lags_ns.size(); ++lag) {
      const std::int64_t start = item.start_ns + gpm_lags_ns[lag];
      const std::int64_t end = item.end_ns + gpm_lags_ns[lag];
      auto sample = static_cast<std::size_t>(std::ranges::upper_bound(series_->end_ns, start) -
                                             series_->end_ns.begin());
      for (; sample < series_->size() && series_->start_ns[sample] < end; ++sample) {
        const std::int64_t overlap_ns =
            std::min(end, series_->end_ns[sample]) - std::max(start, series_->start_ns[sample]);
        loads.by_sample[sample][lag] += weight * static_cast<double>(overlap_ns);
      }
    }
  };
  for (const auto row : work.launches) add(profile_->launches[row], 1);
  for (const auto row : work.transfers) {
    const profile::Transfer& transfer = profile_->transfers[row];
    if (transfer.device == series_->device) add(transfer, weight_of(transfer));
  }
  return loads;
}

CoarseSeries::Fit CoarseSeries::fit(const Loads& own, bool leave_out_edges) const {
  constexpr double least_own_share = 0.9;
  constexpr double most_change_within_a_phase = 0.1;
  Fit sums;
  for (const auto& [sample, load] : own.by_sample) {
    const Load& all = all_work_.by_sample.at(sample);
    const double own_share = (load[0] + load[1]) / (all[0] + all[1]);
    const double bytes = series_->at(sample, 0);
    const bool at_an_edge =
        std::abs(load[0] - load[1]) > most_change_within_a_phase * std::max(load[0], load[1]);
    const bool usable = own_share >= least_own_share && profile::is_possible_count(bytes);
    if (!usable || (leave_out_edges && at_an_edge)) continue;
    sums.bytes += bytes * own_share;
    sums.shared_bytes += bytes * (1 - own_share);
    sums.load_ns = {sums.load_ns[0] + load[0], sums.load_ns[1] + load[1]};
  }
  return sums;
}

Known<Traffic> CoarseSeries::of_work(scope::WorkView work) const {
  constexpr double least_time_ns = 100e6;
  constexpr double least_coverage = 0.2;
  constexpr double slight_timing_error = 0.005;
  constexpr double most_timing_error = 0.05;
  constexpr double doubt_in_uncovered_work = 0.25;
  constexpr double doubt_in_sample_lengths_ns = 30e6;

  const Loads own = loads_of(work);
  if (own.total_ns < least_time_ns) {
    return Unknown("NVML's GPM needs at least 100 ms of kernels to measure");
  }
  Fit sums = fit(own, false);
  if (sums.timing_error() > slight_timing_error) {
    const Fit inner = fit(own, true);
    if (inner.time_ns() >= std::max(least_time_ns, least_coverage * own.total_ns)) sums = inner;
  }
  const double coverage = std::min(1.0, sums.time_ns() / own.total_ns);
  if (sums.time_ns() < least_time_ns || coverage < least_coverage ||
      sums.timing_error() > most_timing_error) {
    return Unknown("this work has too few of the 100 ms samples of NVML's GPM to itself");
  }
  const double sharing_error = sums.bytes > 0 ? sums.shared_bytes / sums.bytes : 0;
  return gpm_measure(sums.bytes / coverage,
                     sums.timing_error() + doubt_in_sample_lengths_ns / sums.time_ns() +
                         sharing_error + (1 - coverage) * doubt_in_uncovered_work,
                     coverage);
}

Known<Traffic> CoarseSeries::in_whole() const {
  double bytes = 0;
  double sampled_ns = 0;
  for (std::size_t sample = 0; sample < series_->size(); ++sample) {
    if (!profile::is_possible_count(series_->at(sample, 0))) continue;
    bytes += series_->at(sample, 0);
    sampled_ns += static_cast<double>(series_->end_ns[sample] - series_->start_ns[sample]);
  }
  if (sampled_ns <= 0) return Unknown("no sample covers this time");
  const auto span_ns = static_cast<double>(series_->end_ns.back() - series_->start_ns.front());
  const double coverage = std::min(1.0, sampled_ns / span_ns);
  return gpm_measure(bytes / coverage, 1 - coverage, coverage);
}

double CoarseSeries::untraced_bytes() const {
  double bytes = 0;
  for (std::size_t sample = 0; sample < series_->size(); ++sample) {
    if (!all_work_.by_sample.contains(sample) &&
        profile::is_possible_count(series_->at(sample, 0))) {
      bytes += series_->at(sample, 0);
    }
  }
  return bytes;
}

}  // namespace memroof::analysis::measure
