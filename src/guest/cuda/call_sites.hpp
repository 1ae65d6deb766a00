#pragma once

// Gives guest/sites/ the driver's calls that issue work, and the nodes that a capture makes of
// them.

#include <cstdint>
#include <optional>

#include "guest/runtime/session.hpp"

namespace memroof::guest {

void start_learning_sites(Session& session);

// Call these two within Session::record.
std::optional<std::uint32_t> site_of_node(std::uint64_t graph_node_id);
void notice_kernel(const spool::Kernel& kernel);

}  // namespace memroof::guest
