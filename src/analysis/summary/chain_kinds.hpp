#pragma once

#include <span>
#include <vector>

#include "analysis/footprints/chains.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {

// What a report has made of the footprints.
struct TimedFootprints {
  const footprints::Dataflow& flow;
  std::span<const footprints::Link> links;  // by footprint
  std::span<const scope::WorkSet> work;     // by typical footprint
};

// Adds up the chains that have the same kernels from the same lines, as those of a model's layers
// do. The one with the most bytes to spare comes first.
std::vector<FusionChain> chain_kinds(const Context& context, const Summary& summary,
                                     const TimedFootprints& timed,
                                     std::span<const footprints::Chain> chains);

}  // namespace memroof::analysis::summary
