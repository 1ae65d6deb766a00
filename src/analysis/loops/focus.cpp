
#include "analysis/loops/loops.hpp"

namespace memroof::analysis::loops {
namespace {

using profile::Id;

// The loop's share of its device's kernel time, in which what may be its set-up counts for little.
double weight_of(const profile::Profile& profile, std::span<const Id> launches,
                 const std::vector<const Loop*>& loops, const Loop& loop) {
  const double set_up_weight = loop.richness() > 2 ? 0.02 : 0.25;
  const std::int64_t from_ns = loop.steps.front().time.start_ns;
  double all_ns = 0;
  for (const Id row : launches) {
    const profile::Launch& launch = profile.launches[row];
    const bool may_be_set_up = launch.start_ns < from_ns && launch.process == loop.process;
    all_ns += static_cast<double>(launch.duration_ns()) * (may_be_set_up ? set_up_weight : 1);
  }
  for (const Loop* other : loops) {
    const bool is_earlier_peer = other->process == loop.process &&
                                 other->steps.back().time.end_ns <= from_ns &&
                                 other->richness() >= loop.richness();
    if (is_earlier_peer) all_ns += other->kernel_ns * (1 - set_up_weight);
  }
  return all_ns > 0 ? loop.kernel_ns / all_ns : 0;
}

const Loop* main_loop_of(const profile::Profile& profile, std::span<const Id> launches,
                         std::vector<const Loop*> loops) {
  constexpr double least_weight = 1.0 / 3;
  constexpr double least_share_of_own_process = 0.9;
  std::map<Id, double> process_ns;
  double all_ns = 0;
  for (const Id row : launches) {
    const auto time_ns = static_cast<double>(profile.launches[row].duration_ns());
    process_ns[profile.launches[row].process] += time_ns;
    all_ns += time_ns;
  }
  // Where processes share a device, one's loop is only a part of what it does.
  std::erase_if(loops, [&](const Loop* loop) {
    return process_ns[loop->process] < least_share_of_own_process * all_ns;
  });
  const Loop* best = nullptr;
  for (const Loop* loop : loops) {
    if (weight_of(profile, launches, loops, *loop) < least_weight) continue;
    const auto rank = [](const Loop* each) {
      return std::pair(each->richness() > 2, each->kernel_ns);
    };
    if (best == nullptr || rank(loop) > rank(best)) best = loop;
  }
  return best;
}

}  // namespace

Focus focus_on(const profile::Profile& profile, const scope::Selection& selection,
               const std::vector<Loop>& loops, const Filter& filter) {
  Focus focus{selection, std::vector<std::optional<std::size_t>>(profile.devices.size())};
  if (!filter.seeks_main_loop()) return focus;
  std::map<Id, std::vector<const Loop*>> by_device;
  for (const Loop& loop : loops) by_device[loop.device].push_back(&loop);
  if (by_device.empty()) return focus;

  auto work = scope::work_by_device(profile);
  for (const auto& [device, candidates] : by_device) {
    std::vector<Id> timed = work[device].launches;
    std::erase_if(timed, [&](Id row) {
      return !selection.launches[row] || !scope::ran_freely(profile.launches[row]);
    });
    const Loop* main = main_loop_of(profile, timed, candidates);
    if (main == nullptr) continue;
    focus.main_loops[device] = static_cast<std::size_t>(main - loops.data());
    for (const Id row : work[device].launches) focus.work.launches[row] = false;
    for (const Id row : main->launches) focus.work.launches[row] = true;
    const std::vector<Interval> stretches = main->stretches();
    for (const Id row : work[device].transfers) {
      const profile::Transfer& transfer = profile.transfers[row];
      if (transfer.device == device && !holds(stretches, transfer.start_ns))
        focus.work.transfers[row] = false;
    }
  }
  return focus;
}

}  // namespace memroof::analysis::loops
