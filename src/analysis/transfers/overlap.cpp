#include "analysis/transfers/overlap.hpp"

#include <algorithm>

#include "analysis/scope/work_set.hpp"

namespace memroof::analysis::transfers {

KernelCover::KernelCover(const profile::Profile& profile, std::span<const profile::Id> launches,
                         std::span<const profile::Id> transfers)
    : fault_(scope::timeline_fault(profile, {.transfers = transfers})) {
  if (!fault_.empty()) return;
  std::vector<Interval> moving;
  for (const auto row : transfers) {
    const auto& transfer = profile.transfers[row];
    if (transfer.timed()) moving.push_back({transfer.start_ns, transfer.end_ns});
  }
  moving = merged(std::move(moving));
  // Of millions of launches, only those that meet a transfer are kept.
  for (const auto row : launches) {
    const profile::Launch& launch = profile.launches[row];
    if (!scope::has_span(launch)) continue;
    if (launch.replayed) fault_ = scope::stretched_by_replay;
    first_start_ns_ = std::min(first_start_ns_, launch.start_ns);
    last_start_ns_ = std::max(last_start_ns_, launch.start_ns);
    const auto next = std::ranges::upper_bound(moving, launch.start_ns, {}, &Interval::end_ns);
    if (next != moving.end() && next->start_ns < launch.end_ns)
      running_.push_back({launch.start_ns, launch.end_ns});
  }
  running_ = merged(std::move(running_));
  for (std::int64_t total_ns = 0; const Interval interval : running_) {
    covered_before_ns_.push_back(total_ns);
    total_ns += interval.end_ns - interval.start_ns;
  }
}

std::int64_t KernelCover::covered_until(std::int64_t time_ns) const {
  const auto after = std::ranges::upper_bound(running_, time_ns, {}, &Interval::start_ns);
  if (after == running_.begin()) return 0;
  const auto last = static_cast<std::size_t>(after - running_.begin()) - 1;
  return covered_before_ns_[last] +
         (std::min(time_ns, running_[last].end_ns) - running_[last].start_ns);
}

double KernelCover::covered_ns(Interval stretch) const {
  return static_cast<double>(covered_until(stretch.end_ns) - covered_until(stretch.start_ns));
}

}  // namespace memroof::analysis::transfers
