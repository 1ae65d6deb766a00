#include "import/join/footprints.hpp"

#include <algorithm>

#include "import/join/merger.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::import {
namespace {

bool is_footprint_run(const Part& part) {
  return !part.profile.runs.empty() &&
         std::ranges::all_of(part.profile.runs, &profile::Run::measures_footprints);
}

profile::Profile only_footprints(profile::Profile run) {
  profile::Profile kept;
  const auto keep = [&](auto... tables) { ((kept.*tables = std::move(run.*tables)), ...); };
  using profile::Profile;
  keep(&Profile::kernels, &Profile::names, &Profile::frames, &Profile::sites, &Profile::footprints,
       &Profile::buffers, &Profile::extents, &Profile::accesses);
  // What else befell that run says nothing of the timed one.
  const auto concerns_footprints = [](const auto& message) {
    return message.id == "footprints-failed"_id;
  };
  std::ranges::copy_if(run.notes, std::back_inserter(kept.notes), concerns_footprints);
  std::ranges::copy_if(run.losses, std::back_inserter(kept.losses), concerns_footprints);
  return kept;
}

}  // namespace

std::vector<Part> take_footprint_runs(std::vector<Part>& parts) {
  const auto runs = std::ranges::stable_partition(parts, std::not_fn(is_footprint_run));
  if (runs.size() == parts.size()) return {};
  std::vector<Part> taken(std::move_iterator(runs.begin()), std::move_iterator(runs.end()));
  parts.erase(runs.begin(), runs.end());
  return taken;
}

profile::Profile with_footprints(profile::Profile timed, std::vector<Part> runs) {
  if (runs.empty()) return timed;
  profile::Builder joined(std::move(timed));
  for (Part& run : runs) {
    const profile::Profile source = only_footprints(std::move(run.profile));
    Merger(joined, source, {}).add_everything();
  }
  return std::move(joined.profile);
}

}  // namespace memroof::import
