#include "analysis/transfers/paging.hpp"

#include "analysis/scope/work_set.hpp"

namespace memroof::analysis::transfers {

std::vector<Interval> paging_times(const profile::Profile& profile,
                                   std::span<const profile::Id> transfers) {
  // Between two batches of a burst, the kernel or the host is on its way to the next fault.
  constexpr std::int64_t within_a_burst_ns = 300'000;
  std::vector<Interval> times;
  bool any_fault = false;
  for (const profile::Id row : transfers) {
    const profile::Transfer& transfer = profile.transfers[row];
    if (!transfer.is_paging() || !scope::has_span(transfer)) continue;
    times.push_back({transfer.start_ns, transfer.end_ns});
    any_fault = any_fault || transfer.kind == profile::TransferKind::fault;
  }
  return any_fault ? merged(std::move(times), within_a_burst_ns) : std::vector<Interval>();
}

}  // namespace memroof::analysis::transfers
