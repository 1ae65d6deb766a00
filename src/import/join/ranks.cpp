#include "import/join/ranks.hpp"

#include <algorithm>

#include "import/join/merger.hpp"
#include "import/join/shared_gpus.hpp"

namespace memroof::import {
namespace {

// Runs at the same time on one host, or on one GPU, count their time from the same origin.
// `spans` is by device.
void share_clock_origins(profile::Profile& profile, const std::vector<Interval>& spans) {
  std::vector<std::pair<profile::Id, profile::Id>> linked_runs;
  for (profile::Id a = 0; a < spans.size(); ++a) {
    for (profile::Id b = 0; b < a; ++b) {
      const profile::Run& ours = profile.runs[profile.devices[a].run];
      const profile::Run& theirs = profile.runs[profile.devices[b].run];
      if (ours.has_timeline && theirs.has_timeline && spans[a].overlaps(spans[b]) &&
          ours.host == theirs.host) {
        linked_runs.emplace_back(profile.devices[a].run, profile.devices[b].run);
      }
    }
  }
  for (const auto& launch : profile.launches) {
    const std::pair<profile::Id, profile::Id> link(profile.processes[launch.process].run,
                                                   profile.devices[launch.device].run);
    if (link.first != link.second && (linked_runs.empty() || linked_runs.back() != link))
      linked_runs.push_back(link);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const auto& [a, b] : linked_runs) {
      auto& ours = profile.runs[a].clock_origin_ns;
      auto& theirs = profile.runs[b].clock_origin_ns;
      changed |= ours != theirs;
      ours = theirs = std::min(ours, theirs);
    }
  }
}

// Growing a table by doubling would need room for it twice.
template <typename Table>
void reserve_for_all(Table profile::Profile::* table, const std::vector<profile::Profile>& ranks,
                     profile::Profile& sum) {
  std::size_t rows = 0;
  for (const auto& rank : ranks) rows += (rank.*table).size();
  (sum.*table).reserve(rows);
}

}  // namespace

profile::Profile add_up(std::vector<profile::Profile> ranks) {
  if (ranks.size() == 1) return std::move(ranks.front());
  profile::Builder sum;
  reserve_for_all(&profile::Profile::launches, ranks, sum.profile);
  reserve_for_all(&profile::Profile::api_calls, ranks, sum.profile);
  const SharedGpus gpus = find_shared_gpus(ranks);
  std::vector<profile::Id> device_of_gpu(gpus.spans.size(), profile::no_id);
  std::vector<Interval> spans(gpus.spans.size(), empty_interval);
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const std::vector<std::size_t>& own_gpus = gpus.of_devices[rank];
    std::vector<profile::Id> devices(own_gpus.size());
    std::ranges::transform(own_gpus, devices.begin(), [&](auto gpu) { return device_of_gpu[gpu]; });
    Merger merger(sum, ranks[rank], devices);
    merger.add_everything();
    for (profile::Id device = 0; const std::size_t gpu : own_gpus) {
      device_of_gpu[gpu] = merger.device(device++);
      spans[device_of_gpu[gpu]] = gpus.spans[gpu];
    }
    ranks[rank] = {};
  }
  share_clock_origins(sum.profile, spans);
  return std::move(sum.profile);
}

}  // namespace memroof::import
