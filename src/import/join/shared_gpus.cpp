#include "import/join/shared_gpus.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "import/join/samples.hpp"

namespace memroof::import {
namespace {

// A device with what is needed to recognise it in another profile.
struct DeviceView {
  const profile::Profile* profile;
  profile::Id id;
  Interval span = empty_interval;

  [[nodiscard]] const profile::Device& device() const { return profile->devices[id]; }
  [[nodiscard]] const profile::Run& run() const { return profile->runs[device().run]; }
};

// A device is taken to be held for as long as its run has work or samples on any device.
std::vector<DeviceView> device_views(const profile::Profile& profile) {
  std::vector<Interval> spans(profile.runs.size(), empty_interval);
  const auto include = [&](const profile::Work& work) {
    if (work.timed()) spans[profile.devices[work.device].run].include(work.start_ns, work.end_ns);
  };
  std::ranges::for_each(profile.launches, include);
  std::ranges::for_each(profile.transfers, include);
  for (const auto& series : profile.sample_series) {
    if (series.size() == 0) continue;
    spans[profile.devices[series.device].run].include(series.start_ns.front(),
                                                      series.end_ns.back());
  }
  std::vector<DeviceView> views;
  views.reserve(profile.devices.size());
  for (profile::Id id = 0; id < profile.devices.size(); ++id) {
    views.push_back({&profile, id, spans[profile.devices[id].run]});
  }
  return views;
}

bool texts_conflict(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() && a != b;
}

bool any_samples_disagree(const DeviceView& a, const DeviceView& b) {
  for (const auto& ours : a.profile->sample_series) {
    for (const auto& theirs : b.profile->sample_series) {
      if (ours.device == a.id && theirs.device == b.id && samples_disagree(ours, theirs))
        return true;
    }
  }
  return false;
}

bool look_alike(const DeviceView& a, const DeviceView& b) {
  const auto& ours = a.device();
  const auto& theirs = b.device();
  return ours.ordinal == theirs.ordinal && !texts_conflict(a.run().host, b.run().host) &&
         !texts_conflict(ours.vendor, theirs.vendor) && !texts_conflict(ours.name, theirs.name) &&
         !texts_conflict(ours.arch, theirs.arch) && !any_samples_disagree(a, b);
}

struct HeldGpu {
  std::vector<DeviceView> holders;
  Interval span = empty_interval;

  [[nodiscard]] bool is(const DeviceView& added) const {
    const std::string& uuid = added.device().uuid;
    for (const DeviceView& holder : holders) {
      if (!uuid.empty() && !holder.device().uuid.empty()) return holder.device().uuid == uuid;
    }
    return std::ranges::all_of(holders, [&](const auto& one) { return look_alike(one, added); });
  }

  // A job's ranks hold their GPUs together, even where their work on them is so short that it does
  // not overlap.
  [[nodiscard]] bool is_held_with(const DeviceView& added, bool fellow_rank) const {
    constexpr std::int64_t longest_wait_ns = 60'000'000'000;
    const bool has_timeline = added.run().has_timeline;
    if (holders.front().run().has_timeline != has_timeline) return false;
    Interval near = added.span;
    if (fellow_rank && added.run().source == "memroof" && near.start_ns <= near.end_ns)
      near.include(near.start_ns - longest_wait_ns, near.end_ns + longest_wait_ns);
    return !has_timeline || span.overlaps(near);
  }
};

using Ranks = std::set<std::optional<std::int64_t>>;

// A rank that is already there belongs to another job.
bool holds_only_new_ranks(const profile::Profile& profile, const Ranks& earlier) {
  return !earlier.contains(std::nullopt) &&
         std::ranges::all_of(profile.processes, [&](const profile::Process& process) {
           return process.rank && !earlier.contains(process.rank);
         });
}

// Two profiles may share a GPU only through a third that overlaps both. In this order it comes
// before the later one.
std::vector<std::size_t> in_order_of_start(const std::vector<std::vector<DeviceView>>& views) {
  std::vector<std::size_t> order(views.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t at) {
    Interval all = empty_interval;
    for (const DeviceView& view : views[at]) all.include(view.span.start_ns, view.span.end_ns);
    return std::pair(all.start_ns, all.end_ns);
  });
  return order;
}

}  // namespace

SharedGpus find_shared_gpus(const std::vector<profile::Profile>& profiles) {
  std::vector<std::vector<DeviceView>> views(profiles.size());
  std::ranges::transform(profiles, views.begin(), device_views);

  SharedGpus shared{.of_devices = std::vector<std::vector<std::size_t>>(profiles.size())};
  std::vector<HeldGpu> gpus;
  Ranks ranks;
  for (const std::size_t at : in_order_of_start(views)) {
    const bool fellow_rank = holds_only_new_ranks(profiles[at], ranks);
    for (const DeviceView& view : views[at]) {
      auto gpu = std::ranges::find_if(gpus, [&](const HeldGpu& known) {
        return known.holders.back().profile != view.profile &&
               known.is_held_with(view, fellow_rank) && known.is(view);
      });
      if (gpu == gpus.end()) gpu = gpus.emplace(gpu);
      gpu->holders.push_back(view);
      gpu->span.include(view.span.start_ns, view.span.end_ns);
      shared.of_devices[at].push_back(static_cast<std::size_t>(gpu - gpus.begin()));
    }
    for (const auto& process : profiles[at].processes) ranks.insert(process.rank);
  }
  for (const HeldGpu& gpu : gpus) shared.spans.push_back(gpu.span);
  return shared;
}

}  // namespace memroof::import
