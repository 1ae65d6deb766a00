#pragma once

// Where a ROCm trace's device events can be understood only through their API calls.

#include <cstdint>
#include <vector>

#include "import/formats/torch/events.hpp"
#include "profile/builder.hpp"

namespace memroof::import::torch {

class HipCalls {
 public:
  void add(const Event& call);

  // Once all events have been read.
  void correct(profile::Builder& builder);

 private:
  void count_grids_in_blocks(profile::Builder& builder) const;
  void note_disputed_copies(profile::Profile& profile) const;

  std::vector<std::uint64_t> grids_in_threads_, host_copies_;  // correlations
};

}  // namespace memroof::import::torch
