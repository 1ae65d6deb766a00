#pragma once

#include <optional>
#include <vector>

#include "analysis/diff/comparison.hpp"
#include "analysis/diff/matching.hpp"
#include "analysis/diff/measured_run.hpp"

namespace memroof::analysis::diff {

struct Settings {
  std::vector<Pairing> pairings;
  bool same_work = false;       // compare totals, whatever the call counts
  bool lengths_differ = false;  // compare one step or call, whatever the counts
  bool ignore_idle = false;
  bool per_device = false;  // set the nth device against the nth, rather than add devices up
  RunToRun noise;
  std::optional<double> slower_limit_pct;
  std::optional<double> traffic_limit_pct;
  double least_share_pct = 1;  // of the job, that a row must add to it to fail on its own
};

// Throws UserError for settings that do not fit the runs.
Comparison compare(const MeasuredRun& before, const MeasuredRun& after, const Settings& settings);

}  // namespace memroof::analysis::diff
