#include "analysis/attribution/ensemble.hpp"

#include <cmath>

#include "analysis/attribution/splitter.hpp"

namespace memroof::analysis::attribution {
namespace {

// Residuals of nearby samples are alike, so they are resampled in blocks.
constexpr std::size_t samples_per_block = 64;

// Spreads each choice evenly over its range, and pairs the choices in scrambled order.
Variant variant_of(std::size_t member, double clock_doubt_ns) {
  const auto level = [&](std::size_t stride) {
    return (static_cast<double>(((member * stride) + (stride / 2)) % ensemble_size) + 0.5) /
           ensemble_size;
  };
  return {.ramp_scale = std::exp2(level(7) - 0.5),
          .shift_ns = clock_doubt_ns * ((2 * level(1)) - 1),
          .borrowed_ramps = 2 * level(5),
          .same_bytes = level(11)};
}

std::vector<double> perturb_targets(const std::vector<Row>& rows, const Fit& fit, Noise noise) {
  const Noise of_blocks = noise.branch(0);
  const Noise of_rows = noise.branch(1);
  std::vector<double> targets = fit.targets;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double sign = of_blocks.uniform(rows[row].sample / samples_per_block) < 0.5 ? -1 : 1;
    // A rare class fits its few samples exactly, so residuals alone would show no noise.
    targets[row] +=
        (sign * fit.residuals[row]) + (std::sqrt(fit.variances[row]) * of_rows.normal(row));
  }
  return targets;
}

Fit refit(const std::vector<Row>& rows, const Model& model, const SparseRows& design,
          const Fit& best, Noise noise) {
  const std::vector<double> targets = perturb_targets(rows, best, noise.branch(0));
  const Prior prior = make_prior(model, best.beliefs, noise.branch(1));
  return {.beliefs = best.beliefs,
          .contention = best.contention,
          .rates = solve_bounded({{&design, &targets, &best.variances}, prior.equations()},
                                 prior.upper, prior.start),
          .scatter = std::vector<double>(model.parameters())};
}

// By class, then by counter: the whole run's counts, as far as the rows show them.
std::vector<double> split_rows(const FitInputs& inputs, const Idle& idle,
                               const std::vector<Row>& rows, const Model& model,
                               const std::vector<Fit>& fits) {
  std::vector<double> totals(inputs.classes.size() * fits.size());
  Splitter splitter(inputs, idle, model, fits);
  for (const Row& row : rows) {
    splitter.split(row.sample, inputs.samples->span(row.sample), row.nearby);
    for (std::size_t member = 0; member < row.nearby.size(); ++member) {
      const Index group = row.nearby[member].group;
      for (std::size_t counter = 0; counter < fits.size(); ++counter) {
        totals[(group * fits.size()) + counter] += row.stands_for * splitter.share(member, counter);
      }
    }
  }
  return totals;
}

}  // namespace

std::vector<Deviations> refit_variants(const FitInputs& inputs, const Idle& idle,
                                       const std::vector<Row>& rows, const Model& best_model,
                                       const std::vector<Fit>& best_fits) {
  const std::vector<double> best = split_rows(inputs, idle, rows, best_model, best_fits);
  std::vector<Deviations> deviations(best.size());
  for (std::size_t member = 0; member < ensemble_size; ++member) {
    const Model model(inputs, variant_of(member, inputs.clock_doubt_ns));
    const SparseRows design = model.design(inputs, rows);
    std::vector<Fit> fits;
    fits.reserve(best_fits.size());
    for (const Fit& fit : best_fits) {
      fits.push_back(refit(rows, model, design, fit, Noise().branch(member)));
    }
    const std::vector<double> totals = split_rows(inputs, idle, rows, model, fits);
    for (std::size_t at = 0; at < best.size(); ++at) deviations[at][member] = totals[at] - best[at];
  }
  return deviations;
}

}  // namespace memroof::analysis::attribution
