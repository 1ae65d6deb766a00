// The entries of Result::steps that are loops.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "analysis/measure/rates.hpp"
#include "analysis/summary/budget.hpp"
#include "analysis/summary/phases.hpp"
#include "analysis/summary/step_series.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;

// The graph that nine tenths of the loop's launches belong to, if each step launches it once.
std::optional<std::uint32_t> graph_of(const profile::Profile& profile, const loops::Loop& loop) {
  constexpr double least_share = 0.9;
  std::map<std::uint32_t, std::pair<double, std::size_t>> kernels_and_launches;
  std::uint64_t last_correlation = 0;
  for (const Id row : loop.launches) {
    const profile::Launch& launch = profile.launches[row];
    if (launch.graph == 0) continue;
    auto& [kernels, launches] = kernels_and_launches[launch.graph];
    ++kernels;
    if (std::exchange(last_correlation, launch.correlation) != launch.correlation) ++launches;
  }
  for (const auto& [graph, counts] : kernels_and_launches) {
    if (counts.first >= least_share * static_cast<double>(loop.launches.size()) &&
        counts.second == loop.steps.size()) {
      return graph;
    }
  }
  return std::nullopt;
}

// The entry of the graph or the range that is this loop, or the end.
auto entry_of(const profile::Profile& profile, const loops::Loop& loop,
              std::vector<StepResult>& steps) {
  const auto graph = loop.range ? std::nullopt : graph_of(profile, loop);
  if (!graph && !loop.range) return steps.end();
  const std::string name = graph ? graph_name(*graph) : profile.names[*loop.range];
  return std::ranges::find_if(steps, [&](const StepResult& step) {
    return step.name == name && step.kind == (graph ? StepKind::graph : StepKind::range) &&
           step.device == loop.device && step.process == loop.process && !step.loop;
  });
}

// A step of a loop holds the transfers that start in its period.
StepResult own_entry(const Context& context, const loops::Loop& loop, std::vector<Id> transfers,
                     std::string name) {
  const profile::Profile& profile = context.profile;
  std::erase_if(transfers, [&](Id row) {
    return !context.work.transfers[row] || profile.transfers[row].process != loop.process ||
           profile.transfers[row].device != loop.device;
  });
  const auto start_of = [&](Id row) { return profile.transfers[row].start_ns; };
  std::ranges::sort(transfers, {}, start_of);
  StepSeries series{std::move(name), StepKind::loop, loop.device, loop.process};
  std::vector<scope::WorkRef> work;
  work.reserve(loop.launches.size() + transfers.size());  // so that the stretches stay valid
  auto next = transfers.begin();
  for (const loops::LoopStep& step : loop.steps) {
    const std::int64_t end_ns =
        step.period_ns > 0 ? step.time.start_ns + step.period_ns : step.time.end_ns;
    const auto first =
        std::ranges::lower_bound(next, transfers.end(), step.time.start_ns, {}, start_of);
    next = std::ranges::lower_bound(first, transfers.end(), end_ns, {}, start_of);
    const scope::WorkView own{
        std::span(loop.launches).subspan(step.launches.first, step.launches.size()), {first, next}};
    const std::size_t before = work.size();
    for (const Id row : own.launches) work.push_back({row, 0});
    for (const Id row : own.transfers) work.push_back({row, 1});
    series.stretches.push_back(std::span(work).subspan(before));
    if (step.slowed) series.slowed.insert(series.extents.size());
    series.extents.push_back(scope::extent_of(profile, own));
  }
  return summarise_series(context, series);
}

// The counted kernels cannot stand for the others, so they may give only a least rate.
Known<Traffic> rates_of_loop(const measure::MixedTraffic& mixed, const loops::Loop& loop,
                             const LoopResult& result, const measure::DeviceMeter& meter) {
  constexpr double least_share_counted = 0.97;
  Known<Traffic> hbm = with_hbm_rates(mixed.hbm, result.time_ns(), meter);
  const double counted = mixed.partial_ns.value_or(loop.kernel_ns) / loop.kernel_ns;
  if (!hbm || !(counted < least_share_counted)) return hbm;
  const Unknown partial(fmt::format(
      "kernels or sizes of work that take {:.0f}% of the loop's kernel time were never counted; "
      "the default mode measures all",
      100 * (1 - counted)));
  Traffic least{partial, partial, partial,          partial,
                partial, partial, hbm->bytes_per_s, hbm->pct_of_peak};
  least.coverage_pct = hbm->coverage_pct;
  return least;
}

// Samples give the whole device's traffic in whole periods. Without them, the launches' will do.
void add_loop_traffic(const Context& context, const loops::Loop& loop, LoopResult& result) {
  const measure::DeviceMeter& meter = context.meters.device(loop.device);
  if (const auto judged = judge_times(meter, loop.periods())) {
    result.hbm = judged->traffic[Level::hbm];
    result.pipes = judged->pipes;
  } else {
    result.hbm = rates_of_loop(context.meters.hbm(loop.device, {.launches = loop.launches}), loop,
                               result, meter);
    result.pipes = Pipes::all(Unknown("only samples show the pipes over a stretch of time"));
  }
}

}  // namespace

StepsAndLoops with_loops(Steps steps, const Context& context,
                         const std::vector<BudgetPart>& parts) {
  const profile::Profile& profile = context.profile;
  std::vector<std::size_t> entry_of_loop;
  if (!context.loops.empty()) {
    auto work = scope::work_by_device(profile);
    for (auto& of_device : work)
      of_device.launches = scope::free_running(profile, of_device.launches);
    const auto waits = waiting_calls(profile);
    std::map<std::pair<Id, Id>, int> numbers;
    for (const loops::Loop& loop : context.loops) {
      const scope::WorkSet& of_device = work[loop.device];
      auto entry = entry_of(profile, loop, steps.results);
      if (entry == steps.results.end()) {
        const int number = ++numbers[{loop.device, loop.process}];
        entry = steps.results.insert(
            entry, own_entry(context, loop, of_device.transfers, fmt::format("loop {}", number)));
      }
      entry->loop = time_loop(profile, loop, of_device.launches, of_device.transfers, parts);
      judge_host(profile, loop, waits[loop.process], *entry->loop);
      add_loop_traffic(context, loop, *entry->loop);
      entry_of_loop.push_back(static_cast<std::size_t>(entry - steps.results.begin()));
    }
  }
  std::vector<std::size_t> order(steps.results.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::size_t at) { return steps.results[at].time_ns; });
  std::ranges::stable_sort(steps.results, std::greater{}, &StepResult::time_ns);
  StepsAndLoops all{std::move(steps)};
  for (const auto main : context.focus.main_loops) {
    all.main_loops.emplace_back();
    if (main)
      all.main_loops.back() = std::ranges::find(order, entry_of_loop[*main]) - order.begin();
  }
  return all;
}

}  // namespace memroof::analysis::summary
