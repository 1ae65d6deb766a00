#pragma once

// Which work in one run is which in the other.

#include <string>
#include <vector>

#include "analysis/diff/measured_run.hpp"

namespace memroof::analysis::diff {

// From --pair or --group. Each side is a whole name, or else a regular expression.
struct Pairing {
  std::string before;
  std::string after;
  bool group = false;  // each side may select several kernels, which are added up
};

struct Match {
  std::vector<std::string> before;
  std::vector<std::string> after;
  MatchedBy by = MatchedBy::name;
};

struct Leftover {
  std::string name;
  bool in_after = false;
  bool ambiguous = false;
  std::vector<std::string> candidates;
};

struct Matching {
  std::vector<Match> matches;
  std::vector<Leftover> leftovers;
};

// Two names match loosely only if no other name in either run does as well. Throws UserError for a
// pairing that does not fit the runs.
Matching match_kernels(const MeasuredRun& before, const MeasuredRun& after,
                       const std::vector<Pairing>& pairings);
Matching match_groups(const std::vector<Work>& before, const std::vector<Work>& after);
Matching match_steps(const std::vector<Work>& before, const std::vector<Work>& after);
Matching match_by_name(const std::vector<Work>& before, const std::vector<Work>& after);

}  // namespace memroof::analysis::diff
