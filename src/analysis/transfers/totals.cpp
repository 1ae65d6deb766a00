#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "analysis/measure/rates.hpp"
#include "analysis/transfers/link.hpp"
#include "analysis/transfers/transfers.hpp"

namespace memroof::analysis::transfers {
namespace {

using profile::no_time;

// The host's clock and the device's may disagree by microseconds, so a wait can seem negative.
std::optional<double> wait_between(std::int64_t from_ns, std::int64_t to_ns) {
  if (from_ns == no_time || to_ns == no_time) return std::nullopt;
  return static_cast<double>(std::max<std::int64_t>(to_ns - from_ns, 0));
}

void add_device_figures(const DeviceTransfers& device, std::span<const profile::Id> rows,
                        TransferResult& group) {
  double rated_bytes = 0;
  double rated_ns = 0;
  for (const auto row : rows) {
    const auto& transfer = device.profile.transfers[row];
    const std::optional<double> bytes = transfer.bytes;
    add_if_known(group.bytes, bytes);
    if (!bytes) ++group.unsized_count;
    if (!transfer.timed() || transfer.duration_ns() < (group.moves_nothing ? 0 : 1)) continue;
    const auto time_ns = static_cast<double>(transfer.duration_ns());
    add_if_known(group.device_ns, time_ns);
    if (device.kernels.fault().empty())
      add_if_known(group.overlap_ns,
                   device.kernels.covered_ns({transfer.start_ns, transfer.end_ns}));
    if (!bytes || group.moves_nothing) continue;
    rated_bytes += *bytes;
    rated_ns += time_ns;
  }
  if (rated_ns > 0) group.bytes_per_s = rated_bytes / rated_ns * 1e9;
}

void add_host_figures(const DeviceTransfers& device, std::span<const profile::Id> rows,
                      TransferResult& group) {
  double waits = 0;
  const auto add_wait = [&](std::int64_t from_ns, const profile::Transfer& transfer) {
    const auto wait_ns = wait_between(from_ns, transfer.start_ns);
    if (!wait_ns) return;
    add_if_known(group.queue_ns, wait_ns);
    group.mean_queue_ns = *group.queue_ns / ++waits;
  };
  // One call may issue a copy in several pieces, and it waits until the first of them.
  std::vector<std::pair<const profile::ApiCall*, const profile::Transfer*>> issued;
  for (const auto row : rows) {
    const auto& transfer = device.profile.transfers[row];
    if (const auto* times = device.queue_times.of(transfer)) {
      add_wait(times->queued_ns, transfer);
      add_if_known(group.host_queue_ns, wait_between(times->queued_ns, times->submitted_ns));
      add_if_known(group.device_queue_ns, wait_between(times->submitted_ns, transfer.start_ns));
    }
    // A graph's call issues much else.
    const auto* call = transfer.graph == 0 ? device.issued.call_of(transfer) : nullptr;
    if (call != nullptr) issued.emplace_back(call, &transfer);
  }
  group.called_count = issued.size();
  std::ranges::sort(
      issued, {}, [](const auto& entry) { return std::pair(entry.first, entry.second->start_ns); });
  const profile::ApiCall* last_call = nullptr;
  for (const auto& [call, transfer] : issued) {
    if (std::exchange(last_call, call) == call) continue;
    add_if_known(group.api_ns, static_cast<double>(call->end_ns - call->start_ns));
    if (device.queue_times.of(*transfer) == nullptr) add_wait(call->start_ns, *transfer);
  }
}

void add_link(const Link& link, TransferResult& group) {
  group.link = link.name;
  group.link_bytes_per_s =
      Unknown(link.name.empty()
                  ? "the direction is unknown"
                  : "the link's limit is unknown: give --device, or run 'memroof bench transfers'");
  if (link.limit) {
    group.link_bytes_per_s = link.limit->value;
    group.link_source = devices::to_string(link.limit->source);
  }
  group.pct_of_link = 100 * group.bytes_per_s / group.link_bytes_per_s;
  if (group.pct_of_link <= 100) return;
  if (group.direction == Direction::d2d) {
    group.excess_cause = "the caches served or kept some of these bytes";
  } else if (link.limit->source == devices::PeakSource::measured) {
    group.excess_cause =
        "these copies ran faster than those of 'memroof bench', which times them from the host";
  } else {
    group.excess_cause = "this machine's link is faster than the datasheet's";
  }
}

void explain_gaps(const DeviceTransfers& device, TransferResult& group) {
  const auto explain = [](Known<double>& figure, std::string_view why) {
    figure = figure.or_because(why);
  };
  constexpr std::string_view no_queue = "only OpenCL tells when a command was queued and submitted";
  explain(group.bytes, "the input does not give the sizes");
  explain(group.device_ns, measure::no_times);
  explain(group.api_ns, "no API call of their own was recorded");
  explain(group.queue_ns, group.api_ns ? measure::no_times : group.api_ns.why());
  explain(group.mean_queue_ns, group.queue_ns.why());
  explain(group.host_queue_ns, no_queue);
  explain(group.device_queue_ns, no_queue);
  explain(group.overlap_ns, group.device_ns ? device.kernels.fault() : measure::no_times);
  explain(group.bytes_per_s, group.bytes ? measure::no_times : group.bytes.why());
  if (group.moves_nothing)
    explain(group.bytes_per_s, "these calls only handed over a pointer, and moved no bytes");
  if (group.kind == profile::TransferKind::fault)
    explain(group.bytes_per_s, "the migrations hold the bytes of page faults");
}

// A batch is one row for many copies, and has one call.
void add_batched_copies(const profile::Profile& profile, std::span<const profile::Id> rows,
                        TransferResult& group) {
  if (profile.copy_batches.empty()) return;
  const std::unordered_set<profile::Id> own(rows.begin(), rows.end());
  for (const auto& batch : profile.copy_batches) {
    if (batch.copies == 0 || !own.contains(batch.transfer)) continue;
    if (group.called_count == group.count) group.called_count += batch.copies - 1;
    group.count += batch.copies - 1;
  }
}

TransferResult total_of(const DeviceTransfers& device, std::span<const profile::Id> rows) {
  const measure::DeviceMeter& meter = device.meter;
  const auto& first = device.profile.transfers[rows.front()];
  TransferResult group{.kind = first.kind,
                       .direction = first.direction,
                       .host_memory = first.host_memory,
                       .device = first.device,
                       .process = first.process,
                       .moves_nothing = moves_nothing(first, meter.hardware()),
                       .count = rows.size()};
  add_device_figures(device, rows, group);
  add_host_figures(device, rows, group);
  add_batched_copies(device.profile, rows, group);
  explain_gaps(device, group);
  add_link(link_of(first, meter.hardware(), meter.ceilings()), group);
  const auto traffic = device.meters.hbm(group.device, {.transfers = rows});
  group.hbm = measure::with_hbm_rates(traffic.hbm, group.device_ns, meter);
  return group;
}

}  // namespace

std::vector<TransferResult> totals_of(const DeviceTransfers& device) {
  const auto kind_of = [&](const profile::Transfer& row) {
    return std::tuple(row.kind, row.direction, row.host_memory, row.process,
                      moves_nothing(row, device.meter.hardware()));
  };
  std::map<decltype(kind_of({})), std::vector<profile::Id>> kinds;
  for (const auto row : device.rows) kinds[kind_of(device.profile.transfers[row])].push_back(row);
  std::vector<TransferResult> totals;
  totals.reserve(kinds.size());
  for (const auto& [kind, rows] : kinds) totals.push_back(total_of(device, rows));
  return totals;
}

}  // namespace memroof::analysis::transfers
