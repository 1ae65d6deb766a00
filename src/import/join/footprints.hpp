#pragma once

#include <vector>

#include "import/join/join.hpp"

namespace memroof::import {

// Takes out the runs of footprint mode, unless there are no others. Such a run is neither a rank
// nor a pass: it has only a few of the launches, and no times.
std::vector<Part> take_footprint_runs(std::vector<Part>& parts);

// Adds their footprints, and leaves out their launches.
profile::Profile with_footprints(profile::Profile timed, std::vector<Part> runs);

}  // namespace memroof::import
