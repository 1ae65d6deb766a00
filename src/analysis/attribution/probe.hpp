#pragma once

#include <vector>

#include "analysis/attribution/rows.hpp"

namespace memroof::analysis::attribution {

// A stretch of the run on which trial shifts of the clock are cheap to judge: some hundred of its
// samples near starts and ends of work, to be explained by one flat rate for each class.
class Probe {
 public:
  // Covers every shift that is tried.
  static constexpr double reach_ns = 60e3;

  // Up to 64, spread over the run.
  static std::vector<Probe> place(const FitInputs& inputs);

  // Minus the log-likelihood, up to a constant, of work shifted by this much and with no traffic
  // for `inset_ns` at each end.
  [[nodiscard]] double misfit(double shift_ns, double inset_ns = 0) const;
  [[nodiscard]] double time_ns() const;

 private:
  explicit Probe(const FitInputs& inputs) : inputs_(&inputs) {}
  [[nodiscard]] bool draws(std::size_t sample) const;
  void add(std::size_t sample, Nearby nearby);
  void assign_columns();

  const FitInputs* inputs_;
  std::vector<Row> rows_;
  std::vector<double> counts_;
  std::size_t members_ = 0;
  double chance_ = 1;
  std::vector<Index> columns_;  // by class
};

}  // namespace memroof::analysis::attribution
