#pragma once

// A profile as a timeline for ui.perfetto.dev.

#include <functional>
#include <optional>
#include <ostream>

#include "analysis/bandwidth_tracks.hpp"
#include "profile/profile.hpp"

namespace memroof::report {

// Keeps what touches [from, to), in the times of `analyze --from` and `--to`.
struct TimeWindow {
  std::optional<double> from_ns;
  std::optional<double> to_ns;
};

// Hands each step of the bandwidth tracks to the function that it is given.
using RateSteps = std::function<void(const std::function<void(const analysis::RateStep&)>&)>;

// Throws UserError if nothing in the window has a time.
void write_perfetto(std::ostream& out, const profile::Profile& profile, const RateSteps& rates,
                    const TimeWindow& window);

}  // namespace memroof::report
