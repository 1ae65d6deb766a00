#pragma once

// Textbook standard errors trust the model, and were ten times too small on real recordings. So the
// fit is repeated with everything changed that the data does not settle: the ramps, the clock, what
// a slow launch does, the prior and the noise. The error bar is how far the answer moves.

#include <array>
#include <vector>

#include "analysis/attribution/fit.hpp"

namespace memroof::analysis::attribution {

inline constexpr std::size_t ensemble_size = 16;

// For each refit, how much more a class is given over the whole run than by the best fit. Keeping
// the refits apart lets errors cancel in a selection that holds both of two neighbours.
using Deviations = std::array<double, ensemble_size>;

// By class, then by counter.
std::vector<Deviations> refit_variants(const FitInputs& inputs, const Idle& idle,
                                       const std::vector<Row>& rows, const Model& best_model,
                                       const std::vector<Fit>& best_fits);

}  // namespace memroof::analysis::attribution
