#include "analysis/diff/main_loop.hpp"

#include <algorithm>

#include "analysis/diff/workload.hpp"
#include "analysis/kernel_kind.hpp"
#include "analysis/summary/phases.hpp"

namespace memroof::analysis::diff {
namespace {

using profile::Id;
using summary::Context;

std::vector<std::string> typical_order(const profile::Profile& profile, const loops::Loop& loop) {
  std::vector<loops::LoopStep> steps = loop.steps;
  const auto typical = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, typical, {},
                           [](const loops::LoopStep& step) { return step.launches.size(); });
  std::vector<std::string> order;
  for (const Id row :
       std::span(loop.launches).subspan(typical->launches.first, typical->launches.size())) {
    order.push_back(profile.kernels[profile.launches[row].kernel].name);
  }
  return order;
}

std::optional<Traffic> sampled_step(const Context& context, const loops::Loop& loop) {
  const auto judged = summary::judge_times(context.meters.device(loop.device), loop.periods());
  if (!judged || !judged->traffic[Level::hbm] || !judged->traffic[Level::hbm]->bytes) return {};
  return scaled(*judged->traffic[Level::hbm], 1 / loop.count_periods());
}

// Sorts a device's work outside its main loop into set-up and the rest.
void add_work_outside(const Context& context, const loops::Loop& loop, scope::WorkView work,
                      MainLoop& main) {
  const profile::Profile& profile = context.profile;
  std::vector<Interval> times{
      {loop.steps.front().time.start_ns, std::numeric_limits<std::int64_t>::max()}};
  for (const loops::Loop& other : context.loops) {
    if (other.device != loop.device || other.richness() < loop.richness()) continue;
    std::ranges::copy(other.stretches(), std::back_inserter(times));
  }
  times = merged(std::move(times));
  scope::WorkSet rest;
  const auto sort = [&](scope::WorkRef each) {
    if (!context.work.holds(each) || context.focus.work.holds(each)) return;
    const profile::Work& item = each.in(profile);
    if (!scope::has_span(item) || item.device != loop.device) return;
    if (holds(times, item.start_ns)) {
      each.add_to(rest);
    } else {
      main.set_up_ns += static_cast<double>(item.duration_ns());
    }
  };
  for (const Id row : work.launches) sort({row, 0});
  for (const Id row : work.transfers) sort({row, 1});
  if (rest.empty()) return;
  const std::size_t calls = rest.size();
  std::erase_if(rest.launches, [&](Id row) {
    return is_collective(profile.kernels[profile.launches[row].kernel].name);
  });
  Work part{.names = {""},
            .devices = {loop.device},
            .calls = calls,
            .time_ns = Estimate{context.meters.time_ns(rest).value_or(0)}};
  part.traffic[Level::hbm] = context.meters.hbm(loop.device, rest).hbm;
  main.rest.add(part);
}

}  // namespace

std::optional<MainLoop> main_loop_of(const Context& context,
                                     const std::vector<DeviceResult>& devices,
                                     const std::vector<KernelResult>& kernels) {
  constexpr double least_share_of_real_work = 0.05;
  const auto loop_on = [&](Id device) -> const loops::Loop* {
    const auto position = context.focus.main_loops[device];
    return position && !context.loops[*position].serialized ? &context.loops[*position] : nullptr;
  };
  double most_ns = 0;
  for (const auto& device : devices) most_ns = std::max(most_ns, device.busy_ns.value_or(0));
  for (const auto& device : devices) {
    const bool works = device.busy_ns > least_share_of_real_work * most_ns;
    if (works && loop_on(device.id) == nullptr) return std::nullopt;
  }

  const profile::Profile& profile = context.profile;
  const auto work = scope::work_by_device(profile);
  MainLoop main{.sampled = Traffic{.read_bytes = 0, .write_bytes = 0, .bytes = 0}};
  const loops::Loop* slowest = nullptr;
  for (const auto& device : devices) {
    const loops::Loop* loop = loop_on(device.id);
    if (loop == nullptr) continue;
    Timing timing = timing_of(profile, work[device.id], context.work, loop->each_period());
    if (slowest == nullptr || timing.own_ns() > main.timing.own_ns()) {
      slowest = loop;
      main.timing = std::move(timing);
    }
    const auto sampled = sampled_step(context, *loop);
    if (!sampled) main.sampled.reset();
    if (main.sampled) measure::add_totals(*main.sampled, *sampled);
    add_work_outside(context, *loop, work[device.id], main);
  }
  if (slowest == nullptr) return std::nullopt;

  main.steps = static_cast<double>(slowest->steps.size());
  main.kinds = slowest->kinds;
  if (slowest->range) main.range = profile.names[*slowest->range];
  main.in_graphs = std::ranges::all_of(slowest->launches,
                                       [&](Id row) { return profile.launches[row].graph != 0; });
  main.order = typical_order(profile, *slowest);
  main.work = workload_of(context, context.focus.work, kernels);
  for (auto* list :
       {&main.work.kernels, &main.work.transfers, &main.work.groups, &main.work.lines}) {
    std::erase_if(*list,
                  [&](const Work& each) { return loop_on(*each.devices.begin()) == nullptr; });
    for (Work& each : *list) {
      each.calls_a_step = static_cast<double>(each.calls) /
                          static_cast<double>(loop_on(*each.devices.begin())->steps.size());
    }
  }
  return main;
}

}  // namespace memroof::analysis::diff
