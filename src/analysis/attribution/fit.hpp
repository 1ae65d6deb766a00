#pragma once

#include <vector>

#include "analysis/attribution/idle.hpp"
#include "analysis/attribution/model.hpp"
#include "analysis/attribution/prior.hpp"

namespace memroof::analysis::attribution {

// The model's best rates for one counter, and how far samples scatter around them.
struct Fit {
  double highest_rate = 0;  // that any work was seen to reach

  // By class.
  std::vector<Belief> beliefs;
  std::vector<double> contention;  // added to its scatter while other work runs at the same time

  // By parameter.
  std::vector<double> rates;
  std::vector<double> scatter;  // the variance that a nanosecond of it adds to a sample

  // By row.
  std::vector<double> targets;  // the count, less what its idle time explains
  std::vector<double> variances;
  std::vector<double> residuals;
};

Fit fit_counter(const FitInputs& inputs, const Idle& idle, const std::vector<Row>& rows,
                const Model& model, const SparseRows& design, std::size_t counter);

// Kernels that slow each other down break the sum of rates, and ramps can hide that by bending to
// it. One flat rate cannot, so its scatter shows how far such kernels' shares can be trusted.
// `fits` is by counter.
void measure_contention(const FitInputs& inputs, const Idle& idle, const std::vector<Row>& rows,
                        std::vector<Fit>& fits);

}  // namespace memroof::analysis::attribution
