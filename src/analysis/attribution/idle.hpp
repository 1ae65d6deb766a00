#pragma once

#include <vector>

#include "analysis/attribution/fit_inputs.hpp"

namespace memroof::analysis::attribution {

// What the counters do while no traced work runs. Rates are counts per nanosecond.
class Idle {
 public:
  explicit Idle(const FitInputs& inputs);

  // Traffic that is there nearly all of the idle time, and so may well go on beneath traced work.
  [[nodiscard]] double steady_rate(std::size_t counter) const { return steady_rates_[counter]; }

  // The rate to expect in the idle part of a sample that also holds work.
  [[nodiscard]] double rate_in(std::size_t sample, std::size_t counter) const;

 private:
  const Samples* samples_;
  std::vector<bool> idle_;
  std::vector<double> steady_rates_;
};

}  // namespace memroof::analysis::attribution
