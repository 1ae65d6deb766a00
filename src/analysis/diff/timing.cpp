#include "analysis/diff/timing.hpp"

#include <numeric>

#include "analysis/kernel_kind.hpp"

namespace memroof::analysis::diff {

double Timing::own_ns() const {
  if (wall_ns.empty()) return 0;
  return (std::accumulate(wall_ns.begin(), wall_ns.end(), 0.0) -
          std::accumulate(waiting_ns.begin(), waiting_ns.end(), 0.0)) /
         static_cast<double>(wall_ns.size());
}

Timing timing_of(const profile::Profile& profile, scope::WorkView work,
                 const scope::Selection& selection, std::span<const Interval> times) {
  std::vector<std::optional<bool>> collective_kernels(profile.kernels.size());
  std::vector<Interval> busy;
  std::vector<Interval> collectives;
  for (const profile::Id row : work.launches) {
    const profile::Launch& launch = profile.launches[row];
    if (!selection.launches[row] || !scope::has_span(launch)) continue;
    auto& collective = collective_kernels[launch.kernel];
    if (!collective) collective = is_collective(profile.kernels[launch.kernel].name);
    (*collective ? collectives : busy).push_back({launch.start_ns, launch.end_ns});
  }
  for (const profile::Id row : work.transfers) {
    const profile::Transfer& transfer = profile.transfers[row];
    if (selection.transfers[row] && scope::has_span(transfer)) {
      busy.push_back({transfer.start_ns, transfer.end_ns});
    }
  }
  busy = merged(std::move(busy));
  collectives = merged(std::move(collectives));

  Timing timing;
  for (const Interval time : times) {
    double waiting_ns = 0;
    for (auto next = std::ranges::upper_bound(collectives, time.start_ns, {}, &Interval::end_ns);
         next != collectives.end() && next->start_ns < time.end_ns; ++next) {
      const Interval part{std::max(next->start_ns, time.start_ns),
                          std::min(next->end_ns, time.end_ns)};
      waiting_ns += part.length_ns() - overlap_ns(busy, part);
    }
    timing.wall_ns.push_back(static_cast<float>(time.length_ns()));
    timing.busy_ns.push_back(static_cast<float>(overlap_ns(busy, time)));
    timing.waiting_ns.push_back(static_cast<float>(waiting_ns));
  }
  return timing;
}

}  // namespace memroof::analysis::diff
