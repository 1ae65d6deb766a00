#pragma once

#include <vector>

#include "analysis/attribution/fit_inputs.hpp"

namespace memroof::analysis::attribution {

// A sample that takes part in a fit.
struct Row {
  std::size_t sample = 0;
  double stands_for = 1;  // how many samples like it the run has for each one chosen
  std::vector<Activity> nearby;
};

// Draws a few thousand samples for each class from across the run, and all those of a rare class,
// so that the cost of fitting does not grow with the length of the run.
std::vector<Row> choose_rows(const FitInputs& inputs);

}  // namespace memroof::analysis::attribution
