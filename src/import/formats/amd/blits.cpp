#include "import/formats/amd/blits.hpp"

#include <algorithm>

namespace memroof::import::amd {

void turn_blits_into_transfers(profile::Profile& profile) {
  const bool has_side_tables = !profile.counter_tables.empty() || !profile.launch_sites.empty() ||
                               !profile.launch_batches.empty() || !profile.footprints.empty();
  if (has_side_tables) return;
  std::erase_if(profile.launches, [&](const profile::Launch& launch) {
    const std::string& name = profile.kernels[launch.kernel].name;
    const bool fills = name.starts_with("__amd_rocclr_fill");
    if (!fills && !name.starts_with("__amd_rocclr_copy")) return false;
    profile::Transfer& transfer = profile.transfers.emplace_back(profile::Transfer{launch});
    transfer.kind = fills ? profile::TransferKind::fill : profile::TransferKind::copy;
    if (fills) transfer.direction = Direction::d2d;  // a copy may also be from or to the host
    return true;
  });
}

}  // namespace memroof::import::amd
