#pragma once

#include <optional>
#include <string>

#include "devices/ceilings.hpp"
#include "devices/hardware.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis::transfers {

// What a transfer's bytes cross.
struct Link {
  std::string name;                    // empty if the direction is unknown
  std::optional<devices::Peak> limit;  // the most that a transfer can get, counting each byte once
};

Link link_of(const profile::Transfer& transfer, const devices::Hardware& hardware,
             const std::optional<devices::Ceilings>& ceilings);

// What `bench transfers` got from pinned memory, at the smallest size that is at least this one.
std::optional<double> measured_pinned_rate(Direction direction, double bytes,
                                           const std::optional<devices::Ceilings>& ceilings);

bool crosses_host_link(Direction direction);

// True for a map or unmap that only hands over a pointer, and for page faults.
bool moves_nothing(const profile::Transfer& transfer, const devices::Hardware& hardware);

}  // namespace memroof::analysis::transfers
