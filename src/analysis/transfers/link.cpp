#include "analysis/transfers/link.hpp"

#include <algorithm>

namespace memroof::analysis::transfers {
namespace {

using profile::TransferKind;

const devices::TransferCeiling* measured_copies(Direction direction,
                                                const std::optional<devices::Ceilings>& ceilings) {
  if (!ceilings) return nullptr;
  const auto found = std::ranges::find_if(ceilings->transfers, [&](const auto& ceiling) {
    return ceiling.direction == word_of(direction) && ceiling.host_memory != "pageable" &&
           !ceiling.by_size.empty();
  });
  return found == ceilings->transfers.end() ? nullptr : &*found;
}

std::optional<devices::Peak> measured_limit(Direction direction,
                                            const std::optional<devices::Ceilings>& ceilings) {
  const auto* copies = measured_copies(direction, ceilings);
  if (copies == nullptr) return std::nullopt;
  double best = 0;
  for (const auto& at_size : copies->by_size) best = std::max(best, at_size.bytes_per_s.value);
  if (best <= 0) return std::nullopt;
  return devices::Peak{best, devices::PeakSource::measured};
}

}  // namespace

bool crosses_host_link(Direction direction) {
  return direction == Direction::h2d || direction == Direction::d2h;
}

Link link_of(const profile::Transfer& transfer, const devices::Hardware& hardware,
             const std::optional<devices::Ceilings>& ceilings) {
  if (transfer.kind == TransferKind::fill && transfer.direction == Direction::d2d)
    return {"HBM", hardware.hbm_peak};
  const auto measured = measured_limit(transfer.direction, ceilings);
  if (crosses_host_link(transfer.direction)) {
    return {hardware.host_link.empty() ? "host link" : hardware.host_link,
            measured ? measured : hardware.host_link_peak};
  }
  if (transfer.direction == Direction::p2p) return {"peer link", hardware.peer_link_peak};
  if (transfer.direction == Direction::h2h) return {"host memory"};
  if (transfer.direction != Direction::d2d) return {};
  auto half_peak = hardware.hbm_peak;  // a copy reads each byte and writes it
  if (half_peak) half_peak->value /= 2;
  return {"HBM", measured ? measured : half_peak};
}

std::optional<double> measured_pinned_rate(Direction direction, double bytes,
                                           const std::optional<devices::Ceilings>& ceilings) {
  const auto* copies = measured_copies(direction, ceilings);
  if (copies == nullptr) return std::nullopt;
  const auto& rates = copies->by_size;
  const auto at_size = std::ranges::lower_bound(rates.begin(), rates.end() - 1, bytes, {},
                                                &devices::RateAtSize::bytes);
  return at_size->bytes_per_s.value > 0 ? std::optional(at_size->bytes_per_s.value) : std::nullopt;
}

bool moves_nothing(const profile::Transfer& transfer, const devices::Hardware& hardware) {
  constexpr std::int64_t shortest_copy_ns = 1000;
  constexpr double beyond_any_host_link_bytes_per_s = 1e12;
  if (transfer.kind == TransferKind::fault) return true;
  if (transfer.kind != TransferKind::map && transfer.kind != TransferKind::unmap) return false;
  if (transfer.bytes == 0U || transfer.direction == Direction::h2h) return true;
  if (!transfer.timed()) return false;
  if (transfer.duration_ns() < shortest_copy_ns) return true;
  // The datasheet may name a slower link than this machine has, but not one a quarter as fast.
  const double impossible = hardware.host_link_peak ? 4 * hardware.host_link_peak->value
                                                    : beyond_any_host_link_bytes_per_s;
  return 1e9 * static_cast<double>(transfer.bytes.value_or(0)) >
         impossible * static_cast<double>(transfer.duration_ns());
}

}  // namespace memroof::analysis::transfers
