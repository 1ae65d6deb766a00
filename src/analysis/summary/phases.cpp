#include "analysis/summary/phases.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/measure/rates.hpp"
#include "analysis/roofline/roofline.hpp"

namespace memroof::analysis::summary {
namespace {

// How busy HBM, L2 and the arithmetic are, in percent.
using Load = std::array<double, 3>;

Load load_in(const measure::DeviceMeter& meter, Interval time) {
  Load load{};
  const auto judged = judge_times(meter, {time});
  if (!judged) return load;
  constexpr std::array bounds{Bound::hbm, Bound::l2, Bound::compute};
  for (std::size_t at = 0; at < bounds.size(); ++at) {
    if (const Roof* roof = judged->roofline.roof(bounds[at])) load[at] = roof->pct;
  }
  return load;
}

// The runs of like slices. Those that are too short are where one phase gives way to the next.
std::vector<Interval> steady_stretches(const measure::DeviceMeter& meter, Interval launch) {
  constexpr std::int64_t most_slices = 64;
  constexpr std::int64_t shortest_slice_ns = 80'000;
  constexpr std::int64_t fewest_slices = 3;
  constexpr double same_within_pct = 20;
  const std::int64_t slice_ns =
      std::max(shortest_slice_ns, (launch.end_ns - launch.start_ns) / most_slices);
  std::vector<Interval> runs;
  Load mean{};
  for (std::int64_t at_ns = launch.start_ns; at_ns + slice_ns <= launch.end_ns; at_ns += slice_ns) {
    const Load load = load_in(meter, {at_ns, at_ns + slice_ns});
    const bool alike = std::ranges::equal(load, mean, [](double one, double other) {
      return std::abs(one - other) <= same_within_pct;
    });
    if (runs.empty() || !alike) runs.push_back({at_ns, at_ns});
    runs.back().end_ns += slice_ns;
    for (std::size_t at = 0; at < load.size(); ++at)
      mean[at] += (load[at] - mean[at]) * static_cast<double>(slice_ns) / runs.back().length_ns();
  }
  std::erase_if(runs,
                [&](Interval run) { return run.end_ns - run.start_ns < fewest_slices * slice_ns; });
  return runs;
}

}  // namespace

std::optional<KernelResult> judge_times(const measure::DeviceMeter& meter,
                                        const std::vector<Interval>& times) {
  auto measurement = meter.measure(times);
  if (!measurement) return std::nullopt;
  const double time_ns = length_ns(times);
  MeasuredKernel whole{
      {1, time_ns, measure::traffic_of(meter, *measurement, std::nullopt, time_ns)}};
  whole.vendor = meter.hardware().vendor;
  whole.pipes = roofline::pipes_in(measurement->evidence);
  return roofline::with_bound(whole, roofline::roofline_of(whole, measurement->evidence, meter));
}

std::vector<Phase> phases_of(const Context& context, std::span<const profile::Id> launches,
                             const MeasuredKernel& size) {
  constexpr double shortest_launch_ns = 2e6;
  constexpr double least_share_alone = 0.9;
  constexpr double most_share_paging = 0.1;
  constexpr std::size_t most_phases = 8;
  constexpr double least_share_in_phases = 0.75;
  constexpr double most_share_of_one = 0.8;
  const measure::DeviceMeter& meter = context.meters.device(size.device);
  if (meter.series().empty() || size.communication || size.company.alone < least_share_alone ||
      size.company.paging > most_share_paging || context.filter.has_window() ||
      size.time_ns < shortest_launch_ns * static_cast<double>(size.calls)) {
    return {};
  }
  std::vector<profile::Id> rows = scope::free_running(context.profile, launches);
  if (rows.empty()) return {};
  std::ranges::stable_sort(rows, {},
                           [&](auto row) { return context.profile.launches[row].duration_ns(); });
  const profile::Id row = rows[rows.size() / 2];
  const profile::Launch& typical = context.profile.launches[row];
  const Interval whole{typical.start_ns, typical.end_ns};
  // A launch that was pre-empted holds the turns of other processes.
  if (context.meters.time_ns(std::span(&row, 1)) < least_share_alone * whole.length_ns()) return {};
  const std::vector<Interval> stretches = steady_stretches(meter, whole);
  if (stretches.size() < 2 || stretches.size() > most_phases ||
      length_ns(stretches) < least_share_in_phases * whole.length_ns() ||
      std::ranges::max(stretches, {}, &Interval::length_ns).length_ns() >
          most_share_of_one * whole.length_ns()) {
    return {};
  }
  const std::int64_t origin_ns = scope::run_of(context.profile, typical).clock_origin_ns;
  std::vector<Phase> phases;
  for (const Interval stretch : stretches) {
    const auto judged = judge_times(meter, {stretch});
    if (!judged) return {};
    phases.push_back({static_cast<double>(stretch.start_ns - origin_ns),
                      static_cast<double>(stretch.end_ns - origin_ns), judged->traffic[Level::hbm],
                      judged->pipes, judged->bound});
  }
  return phases;
}

}  // namespace memroof::analysis::summary
