#include <fmt/format.h>

#include <algorithm>

#include "analysis/transfers/link.hpp"
#include "analysis/transfers/paging.hpp"
#include "analysis/transfers/transfers.hpp"
#include "support/units.hpp"

namespace memroof::analysis::transfers {
namespace {

using profile::Transfer;
using support::format_bytes;
using support::format_count;
using support::format_rate;
using support::format_time;

// Below this size a copy's time is mostly its fixed cost of a few microseconds.
constexpr std::uint64_t small_copy_bytes = 65'536;

// Copies with a size and a time, and what they would take at a better rate.
struct Tally {
  std::uint64_t count = 0;
  double bytes = 0;
  double time_ns = 0;
  double best_ns = 0;  // nothing for those whose better rate is unknown

  void add(const Transfer& copy, std::optional<double> best_bytes_per_s) {
    ++count;
    bytes += static_cast<double>(*copy.bytes);
    time_ns += static_cast<double>(copy.duration_ns());
    if (best_bytes_per_s) best_ns += 1e9 * static_cast<double>(*copy.bytes) / *best_bytes_per_s;
  }
  [[nodiscard]] Figures figures() const {
    return {{"copies", count}, {"bytes", bytes}, {"time_ns", time_ns}};
  }
};

template <typename Visit>
void for_rated_copies(const DeviceTransfers& device, Visit visit) {
  for (const auto row : device.rows) {
    const Transfer& copy = device.profile.transfers[row];
    if (copy.kind == profile::TransferKind::copy && copy.bytes && copy.timed() &&
        copy.duration_ns() > 0)
      visit(copy);
  }
}

std::optional<double> link_rate(const DeviceTransfers& device, const Transfer& copy) {
  const auto limit = link_of(copy, device.meter.hardware(), device.meter.ceilings()).limit;
  return limit ? std::optional(limit->value) : std::nullopt;
}

// Where the link is unknown, large pinned copies of the same run show what it can do.
std::optional<double> pinned_rate_seen(const Transfer& copy,
                                       std::span<const TransferResult> totals) {
  constexpr double least_mean_bytes = 1e6;
  std::optional<double> best;
  for (const auto& other : totals) {
    const bool comparable = other.device == copy.device && other.direction == copy.direction &&
                            other.host_memory == profile::HostMemory::pinned;
    if (comparable && other.bytes >= least_mean_bytes * static_cast<double>(other.count))
      best = std::max<std::optional<double>>(best, other.bytes_per_s);
  }
  return best;
}

std::optional<Finding> pageable_transfer(const DeviceTransfers& device,
                                         std::span<const TransferResult> totals) {
  constexpr double least_bytes = 1e6;
  constexpr double pcie5_bytes_per_s = 64e9;
  Tally pageable;
  std::string_view basis;
  for_rated_copies(device, [&](const Transfer& copy) {
    if (copy.host_memory != profile::HostMemory::pageable || !crosses_host_link(copy.direction) ||
        copy.bytes < small_copy_bytes)
      return;
    auto pinned = measured_pinned_rate(copy.direction, static_cast<double>(*copy.bytes),
                                       device.meter.ceilings());
    basis = pinned ? "the measured rate of pinned memory" : "the link's peak";
    if (!pinned) pinned = link_rate(device, copy);
    if (!pinned) {
      pinned = pinned_rate_seen(copy, totals);
      basis = pinned ? "the rate of this run's pinned copies"
                     : "the peak of PCIe 5 x16, as the link is unknown";
    }
    pageable.add(copy, pinned.value_or(pcie5_bytes_per_s));
  });
  if (pageable.bytes < least_bytes || pageable.best_ns >= pageable.time_ns) return std::nullopt;
  Finding finding{"pageable-transfer"_id,
                  "Copies use pageable host memory, which the driver stages through a buffer of "
                  "its own while the call waits. Pin the memory: cudaMallocHost, hipHostMalloc, "
                  "CL_MEM_ALLOC_HOST_PTR, or pin_memory=True in PyTorch. Their rate is that of the "
                  "host link, and says nothing about HBM.",
                  fmt::format("{} in {} {} took {}, at {}", format_bytes(pageable.bytes),
                              format_count(pageable.count), pageable.count == 1 ? "copy" : "copies",
                              format_time(pageable.time_ns),
                              format_rate(1e9 * pageable.bytes / pageable.time_ns))};
  finding.figures = pageable.figures();
  finding.saving_ns = pageable.time_ns - pageable.best_ns;
  finding.evidence += fmt::format(", against {} at {}", format_time(pageable.best_ns), basis);
  return finding;
}

std::optional<Finding> many_small_copies(const DeviceTransfers& device, double busy_ns) {
  constexpr std::uint64_t least_copies = 100;
  constexpr double least_share_of_busy_time = 0.01;
  Tally small;
  for_rated_copies(device, [&](const Transfer& copy) {
    if (copy.bytes < small_copy_bytes) small.add(copy, link_rate(device, copy));
  });
  const double saving_ns = small.time_ns - small.best_ns;
  if (small.count < least_copies || saving_ns < least_share_of_busy_time * busy_ns)
    return std::nullopt;
  return Finding{
      .id = "many-small-copies"_id,
      .text =
          "Many copies are so small that their time is the fixed cost of a copy. Pack them "
          "into one, or keep the values on the device. The host saves their calls too.",
      .evidence = fmt::format("{} copies of under 64 KiB, {} on average, took {} on the device",
                              format_count(small.count),
                              format_bytes(small.bytes / static_cast<double>(small.count)),
                              format_time(small.time_ns)),
      .saving_ns = saving_ns,
      .figures = small.figures()};
}

// Copies before the first kernel and after the last have nothing to run beside.
std::optional<Finding> copies_block_compute(const DeviceTransfers& device, const Setting& summary) {
  constexpr double least_share_of_busy_time = 0.05;
  constexpr double least_share_of_window = 0.01;
  if (!device.kernels.fault().empty() || !summary.kernel_ns || !summary.busy_ns)
    return std::nullopt;
  std::vector<Interval> moving;
  for (const auto row : device.rows) {
    const Transfer& copy = device.profile.transfers[row];
    const Interval stretch{copy.start_ns, copy.end_ns};
    const bool leaves_the_device =
        crosses_host_link(copy.direction) || copy.direction == Direction::p2p;
    if (leaves_the_device && !copy.is_paging() && copy.timed() &&
        device.kernels.lies_among_kernels(stretch) && !moves_nothing(copy, device.meter.hardware()))
      moving.push_back(stretch);
  }
  double alone_ns = 0;
  for (const Interval stretch : merged(std::move(moving)))
    alone_ns +=
        static_cast<double>(stretch.end_ns - stretch.start_ns) - device.kernels.covered_ns(stretch);
  // A GPU that is nearly always idle waits for the host, and not for its copies.
  if (alone_ns <= least_share_of_busy_time * *summary.busy_ns ||
      alone_ns < least_share_of_window * summary.window_ns.value_or(0))
    return std::nullopt;
  return Finding{
      .id = "copies-block-compute"_id,
      .text =
          "No kernel runs while copies cross a link. Issue them asynchronously, from pinned memory "
          "and on a stream or queue of their own, so that the next piece moves while this one is "
          "computed.",
      .evidence = fmt::format("copies ran alone for {} between kernels that took {}{}",
                              format_time(alone_ns), format_time(*summary.kernel_ns),
                              alone_ns > *summary.kernel_ns
                                  ? "; overlap hides no more than that, so move fewer bytes too"
                                  : ""),
      .saving_ns = std::min(alone_ns, *summary.kernel_ns),
      .figures = {{"alone_ns", alone_ns}, {"kernel_ns", summary.kernel_ns}}};
}

std::optional<Finding> page_migration(const DeviceTransfers& device, double busy_ns) {
  constexpr double least_share_of_busy_time = 0.01;
  const double paging_ns = length_ns(paging_times(device.profile, device.rows));
  if (paging_ns <= least_share_of_busy_time * busy_ns) return std::nullopt;
  double in_bytes = 0;
  double out_bytes = 0;
  std::uint64_t faults = 0;
  for (const auto row : device.rows) {
    const Transfer& transfer = device.profile.transfers[row];
    faults += transfer.kind == profile::TransferKind::fault ? 1 : 0;
    if (transfer.kind != profile::TransferKind::migration) continue;
    (transfer.direction == Direction::h2d ? in_bytes : out_bytes) +=
        static_cast<double>(transfer.bytes.value_or(0));
  }
  return Finding{
      .id = "page-migration"_id,
      .text = fmt::format(
          "Managed memory moves on demand, and kernels stand still on its page faults. {}",
          out_bytes > in_bytes / 2
              ? "The same pages go back and forth: keep the host from touching them, or "
                "copy only what it needs."
              : "Move it ahead with cudaMemPrefetchAsync, or allocate it on the device."),
      .evidence = fmt::format(
          "page faults brought in {} and {} went out, in {} (which tracing them lengthens)",
          format_bytes(in_bytes), format_bytes(out_bytes), format_time(paging_ns)),
      .saving_ns = paging_ns,
      .figures = {{"fault_batches", faults},
                  {"in_bytes", in_bytes},
                  {"out_bytes", out_bytes},
                  {"time_ns", paging_ns}}};
}

}  // namespace

std::vector<Finding> findings_of(const DeviceTransfers& device, const Setting& summary,
                                 std::span<const TransferResult> totals) {
  std::vector<Finding> findings;
  for (const auto& finding :
       {pageable_transfer(device, totals), many_small_copies(device, summary.busy_ns.value_or(0)),
        copies_block_compute(device, summary)}) {
    if (!finding) continue;
    findings.push_back(*finding);
    // What ran beside kernels cost no time.
    if (!summary.window_ns || !summary.kernel_ns) continue;
    findings.back().saving_ns =
        std::min(*finding->saving_ns, std::max(0.0, *summary.window_ns - *summary.kernel_ns));
  }
  if (auto finding = page_migration(device, summary.busy_ns.value_or(0)))
    findings.push_back(*finding);
  return findings;
}

}  // namespace memroof::analysis::transfers
