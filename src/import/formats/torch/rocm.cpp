#include "import/formats/torch/rocm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "support/units.hpp"

namespace memroof::import::torch {

void HipCalls::add(const Event& call) {
  constexpr std::int64_t host_to_device = 1;  // of hipMemcpyKind
  constexpr std::int64_t device_to_host = 2;
  if (!call.correlation) return;
  const auto correlation = static_cast<std::uint64_t>(*call.correlation);
  if (call.name == "hipExtModuleLaunchKernel" || call.name == "hipHccModuleLaunchKernel")
    grids_in_threads_.push_back(correlation);
  if (call.copy_kind == host_to_device || call.copy_kind == device_to_host)
    host_copies_.push_back(correlation);
}

void HipCalls::correct(profile::Builder& builder) {
  std::ranges::sort(grids_in_threads_);
  std::ranges::sort(host_copies_);
  count_grids_in_blocks(builder);
  note_disputed_copies(builder.profile);
}

// Two of HIP's launch calls take the grid in threads, and the trace repeats what they were given.
void HipCalls::count_grids_in_blocks(profile::Builder& builder) const {
  for (auto& launch : builder.profile.launches) {
    if (!std::ranges::binary_search(grids_in_threads_, launch.correlation)) continue;
    profile::Shape shape = builder.profile.shapes[launch.shape];
    // Some releases give the two the wrong way round. No block has over 1,024 threads.
    if (std::uint64_t{shape.block[0]} * shape.block[1] * shape.block[2] > 1024) {
      for (std::size_t axis = 0; axis < 3; ++axis)
        shape.block[axis] =
            static_cast<std::uint32_t>(std::exchange(shape.grid[axis], shape.block[axis]));
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::uint64_t block = shape.block[axis];
      if (block > 0) shape.grid[axis] = (shape.grid[axis] + block - 1) / block;
    }
    launch.shape = builder.shape(shape);
  }
}

void HipCalls::note_disputed_copies(profile::Profile& profile) const {
  const auto disputed = std::ranges::count_if(profile.transfers, [&](const auto& copy) {
    return copy.direction == Direction::d2d &&
           std::ranges::binary_search(host_copies_, copy.correlation);
  });
  if (disputed == 0) return;
  profile.notes.push_back(
      {"copy-direction-disputed"_id,
       fmt::format("Copies that the trace labels device to device, though their calls name host "
                   "memory: {}. They are shown as labelled, and may have crossed the host link.",
                   support::format_count(disputed))});
}

}  // namespace memroof::import::torch
