#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "analysis/diff/matching.hpp"

namespace memroof::analysis::diff {

// The same work in both runs. One side has no calls where it is unmatched.
struct Pair {
  Work before;
  Work after;
  MatchedBy by = MatchedBy::name;
  bool ambiguous = false;
  std::vector<std::string> candidates;
  double weight = 1;  // scales the earlier totals to the later run's length

  [[nodiscard]] bool matched() const { return before.calls > 0 && after.calls > 0; }
  [[nodiscard]] bool is_group() const {
    return by == MatchedBy::group ||
           (by == MatchedBy::site && before.names.size() + after.names.size() > 2);
  }
  [[nodiscard]] bool has_like_calls() const { return matched() && !is_group(); }
  [[nodiscard]] double call_ratio() const {
    return static_cast<double>(after.calls) / static_cast<double>(before.calls);
  }
  // Its calls changed by more than the run's length explains.
  [[nodiscard]] bool is_recounted(const RunToRun& noise) const {
    return std::abs(call_ratio() / weight - 1) > noise.time_pct / 100;
  }
};

// A device in each run. Without them, all devices are added up.
struct DevicePair {
  std::optional<profile::Id> before;
  std::optional<profile::Id> after;
};

std::vector<Pair> pairs_of(const Matching& matching, const std::vector<Work>& before,
                           const std::vector<Work>& after, const std::vector<DevicePair>& devices);

// Leaves out a stall that only one run has, and takes a pattern that both share for no noise.
void settle_times(Pair& pair);

}  // namespace memroof::analysis::diff
