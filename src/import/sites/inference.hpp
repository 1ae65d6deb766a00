#pragma once

// Most of a loop's steps run unobserved. Their work gets its sites by following the order in which
// the same work came while it was observed, both forwards from the last spell of learning and
// backwards from the next. Where the two disagree, a launch keeps only what they have in common,
// and where the order is not one that was seen, it gets no site.

#include <cstdint>
#include <span>
#include <vector>

#include "import/sites/site_table.hpp"

namespace memroof::import::sites {

// A launch or a transfer outside any graph.
struct Issued {
  std::uint32_t kind = 0;  // its kernel, or its kind of transfer
  std::uint32_t size = 0;  // its shape, or its bytes
  profile::Id site = profile::no_id;
  std::uint32_t spell : 31 = 0;  // in which it was observed, or 0
  std::uint32_t after_pause : 1 =
      0;  // its stream was idle for longer than in any step that was seen
};

// Takes one stream's work in the order of issue, and gives the site of each piece, or no_id.
std::vector<profile::Id> infer_sites(std::span<const Issued> work, SiteTable& table);

}  // namespace memroof::import::sites
