#include "analysis/diff/measured_run.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/diff/main_loop.hpp"
#include "analysis/diff/workload.hpp"
#include "analysis/summary/step_series.hpp"

namespace memroof::analysis::diff {
namespace {

using profile::Id;
using summary::Context;

// PyTorch's profiler numbers its steps in their names.
std::string series_name(const StepResult& step) {
  return step.name.starts_with("ProfilerStep#") ? "ProfilerStep" : step.name;
}

// Warm-up steps are left out of the bytes, as they are out of the median.
Work step_work(const StepResult& step, const summary::StepSeries& series) {
  Work work{.names = {series_name(step)},
            .devices = {step.device},
            .calls = step.count,
            .graph = step.kind == StepKind::graph};
  for (const auto& extent : series.extents) {
    if (extent) work.times_ns.push_back(static_cast<float>(extent->window_ns()));
  }
  work.time_ns = step.time_ns.transform([](double ns) { return Estimate{ns}; });
  work.traffic[Level::hbm] =
      step.steady_hbm ? scaled(*step.steady_hbm, static_cast<double>(step.count) /
                                                     static_cast<double>(step.steady_count))
                      : step.hbm;
  return work;
}

std::vector<Work> steps_of(const Context& context, const std::vector<StepResult>& results) {
  const auto key_of = [](const auto& step) {
    return std::tuple(std::string_view(step.name), step.kind, step.device, step.process);
  };
  const summary::StepIndex index(context);
  std::map<std::tuple<std::string_view, StepKind, Id, Id>, const summary::StepSeries*> series;
  for (const auto& one : index.series()) series[key_of(one)] = &one;
  std::vector<Work> steps;
  steps.reserve(results.size());
  for (const auto& step : results) steps.push_back(step_work(step, *series.at(key_of(step))));
  return steps;
}

// Nothing unless every device with work has a timeline.
std::optional<Timing> span_timing(const Context& context, const Input& input) {
  auto work = scope::work_by_device(context.profile);
  std::optional<Timing> slowest;
  for (const DeviceResult& device : input.devices) {
    scope::WorkSet& own = work[device.id];
    std::erase_if(own.launches, [&](Id row) { return !context.work.launches[row]; });
    std::erase_if(own.transfers, [&](Id row) { return !context.work.transfers[row]; });
    const auto extent = scope::extent_of(context.profile, own);
    if (!extent) return std::nullopt;
    const Interval span{extent->first_ns, extent->last_ns};
    Timing timing = timing_of(context.profile, own, context.work, {&span, 1});
    if (!slowest) slowest = timing;
    // One device may start first while another works longest.
    const float busy_ns = std::max(timing.busy_ns[0], slowest->busy_ns[0]);
    if (timing.own_ns() > slowest->own_ns()) slowest = std::move(timing);
    slowest->busy_ns[0] = busy_ns;
  }
  return slowest;
}

Input input_of(std::string path, const profile::Profile& profile, const Messages& said,
               const std::vector<DeviceResult>& devices) {
  Input input{.path = std::move(path), .warnings = said.warnings, .shortfalls = said.shortfalls};
  for (const auto& process : profile.processes) {
    if (process.rank) input.ranks.insert(*process.rank);
  }
  for (const auto& run : profile.runs) {
    if (std::ranges::count(input.sources, run.source) == 0) input.sources.push_back(run.source);
  }
  for (const auto& device : devices) {
    if (device.launches + device.transfers == 0) continue;
    input.devices.push_back(device);
    input.launches += device.launches;
    if (device.window_ns <= input.window_ns) continue;
    input.window_ns = device.window_ns;
    input.busy_ns = device.busy_ns;
  }
  return input;
}

}  // namespace

MeasuredRun measure_run(std::string path, const Analysis& analysis) {
  const Context context(analysis, analysis.options().filter);
  const profile::Profile& profile = context.profile;
  const std::vector<DeviceResult> devices = summary::summarise_devices(context);
  Messages said = summary::messages_on(context, devices);
  const summary::Kernels kernels = summary::summarise_kernels(context);
  const summary::Steps steps = summary::summarise_steps(context);
  for (const auto* more : {&kernels.warnings, &steps.warnings})
    said.warnings.insert(said.warnings.end(), more->begin(), more->end());
  MeasuredRun run{.input = input_of(std::move(path), profile, said, devices),
                  .filter = context.filter,
                  .by = analysis.options().by,
                  .runs = profile.runs,
                  .replayed = !profile.counter_tables.empty() &&
                              std::ranges::none_of(profile.runs, &profile::Run::has_timeline),
                  .work = workload_of(context, context.work, kernels.results),
                  .steps = steps_of(context, steps.results),
                  .loop = main_loop_of(context, devices, kernels.results)};
  run.timing = span_timing(context, run.input);
  return run;
}

}  // namespace memroof::analysis::diff
