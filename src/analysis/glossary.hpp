#pragma once

// What the metrics in a report mean, and how a device's chip counts them.

#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace memroof::analysis {

struct GlossaryEntry {
  std::string id;
  std::string label;
  std::string meaning;
  std::string caveat;
  std::vector<std::string> formulas;  // the first whose counters were collected is used
};

// The metrics of the roofline, the memory chart and the speed of light.
std::vector<GlossaryEntry> glossary(const Analysis& analysis, profile::Id device);

}  // namespace memroof::analysis
