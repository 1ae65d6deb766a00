#pragma once

#include <span>
#include <vector>

#include "analysis/footprints/dataflow.hpp"
#include "analysis/footprints/footprint_index.hpp"

namespace memroof::analysis::footprints {

// What the timed run says of a footprint.
struct Link {
  bool can_fuse = false;
  // Numbers one call of a module, or of an optimiser, in one pass. 0 is work outside any.
  profile::Id module_call = 0;
  profile::Id site = 0;
  bool is_users_own = false;  // a kernel that may be a stencil, or anything else
};

// Footprints in a row that one kernel could replace.
struct Chain {
  std::vector<profile::Id> members;
  std::vector<double> kept_bytes;  // for each: see Dataflow::bytes_after_fusion
};

// Within a module's call, a chain is all the kernels that share a buffer with another. Elsewhere
// each must share one with those before it, and none comes twice. A chain ends where a sum over all
// the data is used, or where the host fetches anything. `links` has one for each footprint.
std::vector<Chain> find_chains(const profile::Profile& profile, const FootprintIndex& index,
                               const Dataflow& flow, std::span<const Link> links);

// A member reads bytes that an earlier one was the last to touch. Both are positions in the chain.
struct Handover {
  std::size_t from = 0;
  std::size_t to = 0;
  bool written = false;  // else the earlier one only read them too
};
std::vector<Handover> handovers_in(const Chain& chain, const Dataflow& flow);

}  // namespace memroof::analysis::footprints
