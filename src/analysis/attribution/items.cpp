#include "analysis/attribution/items.hpp"

#include <algorithm>
#include <bit>

namespace memroof::analysis::attribution {
namespace {

std::optional<Index> position_in(const std::vector<profile::Id>& sorted, profile::Id id) {
  const auto found = std::ranges::lower_bound(sorted, id);
  if (found == sorted.end() || *found != id) return std::nullopt;
  return static_cast<Index>(found - sorted.begin());
}

}  // namespace

Items::Items(const profile::Profile& profile, scope::WorkView work) : profile_(&profile) {
  const auto wanted = [&](profile::Id row) { return scope::has_span(profile.launches[row]); };
  launch_count_ = static_cast<Index>(std::ranges::count_if(work.launches, wanted));
  if (launch_count_ > 0) first_launch_ = work.launches.front();
  if (launch_count_ > 0 && work.launches.back() - first_launch_ >= launch_count_) {
    launches_.reserve(launch_count_);
    std::ranges::copy_if(work.launches, std::back_inserter(launches_), wanted);
  }
  std::ranges::copy_if(work.transfers, std::back_inserter(transfers_), [&](profile::Id row) {
    const profile::Transfer& transfer = profile.transfers[row];
    return scope::has_span(transfer) && transfer.kind != profile::TransferKind::fault;
  });
  groups_.resize(launch_count_ + transfers_.size());
  if (!profile.launch_sites.empty()) stacks_.resize(launch_count_, profile::no_id);
  for (const auto& [row, site] : profile.launch_sites) {
    if (const auto item = of_launch(row)) stacks_[*item] = profile.sites[site].stack;
  }
}

std::optional<Index> Items::of_launch(profile::Id launch) const {
  if (launches_.empty() && launch - first_launch_ < launch_count_) return launch - first_launch_;
  return position_in(launches_, launch);
}

std::optional<Index> Items::of_transfer(profile::Id transfer) const {
  const std::optional<Index> position = position_in(transfers_, transfer);
  if (!position) return std::nullopt;
  return launch_count_ + *position;
}

Family family_of(const Items& items, Index item) {
  if (items.is_launch(item)) {
    const profile::Launch& launch = items.launch(item);
    return {launch.process, launch.kernel, launch.shape, items.stack(item)};
  }
  const profile::Transfer& transfer = items.transfer(item);
  const Index kind = (static_cast<Index>(transfer.kind) << 16U) +
                     (static_cast<Index>(transfer.direction) << 8U) +
                     static_cast<Index>(transfer.host_memory);
  return {transfer.process, profile::no_id - kind,
          static_cast<Index>(std::bit_width(transfer.bytes.value_or(0)))};
}

}  // namespace memroof::analysis::attribution
