#pragma once

// A simulator's kernels against the same kernels on hardware, by Accel-Sim's measures.

#include <array>
#include <span>
#include <string_view>

#include "model/simulation/curve_errors.hpp"

namespace memroof::model {

// A pair whose measured figure is zero has no relative error. It counts in `undefined`, and is
// left out of the mean and of the two "within" counts.
struct ErrorMeasures {
  std::size_t pairs = 0;
  std::size_t undefined = 0;
  std::optional<double> correlation;  // Pearson's
  std::optional<double> mean_error_pct;
  std::optional<double> aggregate_error_pct;
  std::optional<double> relative_difference_pct;
  std::optional<double> nrmse;
  std::size_t over = 0;
  std::size_t under = 0;
  std::size_t within_1_pct = 0;
  std::size_t within_10_pct = 0;
};

ErrorMeasures error_measures(std::span<const Deviation> pairs);

inline constexpr std::array<std::string_view, 4> compared_figures{"time_ns", "read_bytes",
                                                                  "write_bytes", "bytes_per_s"};

struct MeasuredKernel {
  Activity total;
  double calls = 0;
};

struct KernelError {
  std::string name;
  std::array<std::optional<Deviation>, compared_figures.size()> figures;  // of one call
};

struct KernelErrors {
  std::vector<KernelError> kernels;
  std::array<ErrorMeasures, compared_figures.size()> measures;
  std::vector<Diagnostic> warnings;
};

// Pairs kernels by name: the whole of it, or else the function's own without its parameters.
// Throws UserError if there is no pair.
KernelErrors compare(const std::vector<Simulation>& simulations,
                     const std::vector<MeasuredKernel>& measured);

}  // namespace memroof::model
