#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/measure/rates.hpp"
#include "analysis/summary/step_series.hpp"
#include "support/units.hpp"

namespace memroof::analysis::summary {
namespace {

// Frameworks can give every operation a range name of its own.
constexpr std::size_t most_step_names = 1000;
constexpr double steady_factor = 2;

double median_of_sorted(const std::vector<double>& values) {
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

// The least value that 99% of the values do not exceed.
double p99_of_sorted(const std::vector<double>& values) {
  return values[(values.size() * 99 + 99) / 100 - 1];
}

std::vector<scope::Extent> extents_in_time_order(const StepSeries& series,
                                                 const std::vector<std::size_t>& steps) {
  std::vector<scope::Extent> extents;
  extents.reserve(steps.size());
  for (const auto step : steps) extents.push_back(*series.extents[step]);
  std::ranges::sort(extents, {}, &scope::Extent::first_ns);
  return extents;
}

// Steps that overlap share their time, as they share the work issued in it.
double time_covered_by(const std::vector<scope::Extent>& in_time_order) {
  double covered_ns = 0;
  std::int64_t reached_ns = profile::no_time;
  for (const auto& extent : in_time_order) {
    if (extent.last_ns <= reached_ns) continue;
    covered_ns += static_cast<double>(extent.last_ns - std::max(extent.first_ns, reached_ns));
    reached_ns = extent.last_ns;
  }
  return covered_ns;
}

std::vector<std::size_t> all_steps_of(const StepSeries& series) {
  std::vector<std::size_t> steps(series.extents.size());
  std::iota(steps.begin(), steps.end(), 0);
  return steps;
}

std::vector<std::size_t> free_steps_of(const StepSeries& series) {
  auto steps = all_steps_of(series);
  std::erase_if(steps,
                [&](std::size_t i) { return !series.extents[i] || series.slowed.contains(i); });
  return steps;
}

// Steps whose time is distorted, as by replay, count as the mean of the others.
StepResult step_times(const StepSeries& series) {
  StepResult step{.name = series.name,
                  .kind = series.kind,
                  .device = series.device,
                  .process = series.process,
                  .count = series.extents.size()};
  const auto extents = extents_in_time_order(series, free_steps_of(series));
  if (extents.empty()) {
    step.time_ns = step.median_ns = step.p99_ns = step.idle_ns = step.median_gap_ns =
        Unknown(series.fault);
    return step;
  }

  std::vector<double> times;
  std::vector<double> gaps;
  times.reserve(extents.size());
  gaps.reserve(extents.size());
  double idle_ns = 0;
  for (std::size_t i = 0; i < extents.size(); ++i) {
    times.push_back(extents[i].window_ns());
    idle_ns += extents[i].window_ns() - extents[i].busy_ns;
    if (i == 0) continue;
    gaps.push_back(
        std::max(0.0, static_cast<double>(extents[i].first_ns - extents[i - 1].last_ns)));
  }
  std::ranges::sort(times);
  std::ranges::sort(gaps);
  const double scale = static_cast<double>(step.count) / static_cast<double>(extents.size());
  step.time_ns = time_covered_by(extents) * scale;
  step.idle_ns = idle_ns * scale;
  step.median_ns = median_of_sorted(times);
  step.p99_ns = p99_of_sorted(times);
  step.median_gap_ns = Unknown("only one step was timed");
  if (!gaps.empty()) step.median_gap_ns = median_of_sorted(gaps);
  return step;
}

std::vector<std::size_t> steady_steps_of(const StepSeries& series, const StepResult& step) {
  auto steps = free_steps_of(series);
  std::erase_if(steps, [&](std::size_t i) {
    const double time_ns = series.extents[i]->window_ns();
    return time_ns > *step.median_ns * steady_factor || time_ns < *step.median_ns / steady_factor;
  });
  return steps;
}

// The work of a long run goes to the meter in batches, so that it is never listed twice over.
measure::MixedTraffic hbm_in(const Context& context, const StepSeries& series,
                             const std::vector<std::size_t>& steps) {
  constexpr std::size_t batch_launches = 1 << 19;
  std::vector<scope::WorkSpan> stretches;
  stretches.reserve(steps.size());
  for (const auto step : steps) stretches.push_back(series.stretches[step]);

  measure::TrafficSum sum;
  scope::WorkSet batch;
  const auto measure_batch = [&] {
    if (batch.empty()) return;
    sum.add(context.meters.hbm(series.device, batch), batch.size(),
            context.meters.time_ns(batch).value_or(0));
    batch = {};
  };
  for (const scope::WorkSpan stretch : scope::without_overlap(std::move(stretches))) {
    for (const scope::WorkRef work : stretch) {
      if (batch.launches.size() == batch_launches) measure_batch();
      if (work.in(context.profile).device == series.device) work.add_to(batch);
    }
  }
  measure_batch();
  return sum.total();
}

void add_step_traffic(const Context& context, const StepSeries& series, StepResult& step) {
  const auto traffic_of = [&](const std::vector<std::size_t>& steps,
                              std::optional<double> time_ns) -> Known<Traffic> {
    if (steps.empty()) return Unknown("no step is near the median time");
    const auto mixed = hbm_in(context, series, steps);
    return measure::with_hbm_rates(mixed.hbm, mixed.partial_ns ? mixed.partial_ns : time_ns,
                                   context.meters.device(series.device));
  };
  step.hbm = traffic_of(all_steps_of(series), step.time_ns);
  const auto steady = steady_steps_of(series, step);
  step.steady_count = steady.size();
  step.steady_hbm =
      steady.size() == step.count
          ? step.hbm
          : traffic_of(steady, time_covered_by(extents_in_time_order(series, steady)));
}

}  // namespace

StepResult summarise_series(const Context& context, const StepSeries& series) {
  StepResult step = step_times(series);
  add_step_traffic(context, series, step);
  step.spans.reserve(series.extents.size());
  for (const auto& extent : series.extents) {
    if (extent) step.spans.push_back({extent->first_ns, extent->last_ns});
  }
  std::ranges::sort(step.spans, {}, &Interval::start_ns);
  return step;
}

Steps summarise_steps(const Context& context) {
  Steps steps;
  const StepIndex index(context);
  if (index.names_left_out() > 0) {
    steps.warnings.push_back(
        {"ranges-too-deep"_id,
         fmt::format("Ranges of {} names lie within more than {} others, and are not listed as "
                     "steps. Close each range that is opened, or select one with --range.",
                     support::format_count(index.names_left_out()), most_open_ranges)});
  }
  std::vector<std::pair<std::optional<double>, const StepSeries*>> ranked;
  for (const auto& series : index.series())
    ranked.emplace_back(step_times(series).time_ns, &series);
  std::ranges::stable_sort(ranked, std::greater{}, [](const auto& entry) { return entry.first; });
  if (ranked.size() > most_step_names) {
    steps.notes.push_back(
        {"steps-cut"_id, fmt::format("Of {} kinds of step, the {} longest are reported. Select any "
                                     "other with --range.",
                                     support::format_count(ranked.size()),
                                     support::format_count(most_step_names))});
    ranked.resize(most_step_names);
  }
  for (const auto& [time_ns, series] : ranked) {
    steps.results.push_back(summarise_series(context, *series));
  }
  return steps;
}

}  // namespace memroof::analysis::summary
