#pragma once

#include <vector>

#include "spool/records.hpp"

namespace memroof::import::spools {

// Puts one device's commands in the order of their queueing, and their event times on the host's
// clock. A command is queued during its call, so each bounds the offset between the two clocks from
// both sides; the clocks drift slowly, so each also bounds the offset of its neighbours.
void move_to_host_clock(std::vector<spool::OpenclCommand>& commands);

}  // namespace memroof::import::spools
