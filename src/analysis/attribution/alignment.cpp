#include "analysis/attribution/alignment.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/attribution/probe.hpp"

namespace memroof::analysis::attribution {
namespace {

// A kernel's edge shows only within a few microseconds of the right shift, so trials lie close.
constexpr double trial_step_ns = 3000;
constexpr std::size_t trials = 33;

// Nearest to zero first: 0, -3 us, 3 us, -6 us, ... 48 us.
double trial_shift_ns(std::size_t trial) {
  const std::size_t steps = (trial + 1) / 2;
  return trial_step_ns * static_cast<double>(steps) * (trial % 2 == 0 ? 1 : -1);
}

// A periodic program fits as well when shifted by a whole kernel, so distance has a price: this
// much shift must make the samples e times as likely.
constexpr double shift_per_unit_of_evidence_ns = 2000;

// Real traffic leaves both ends of its span empty, the last for longer. Centring it would put its
// start too late and its end too near the next kernel's, so it is moved back by half of this.
constexpr double trial_inset_ns = 1500;
constexpr double clear_evidence = 2;

double price_of(double distance_ns) {
  return std::abs(distance_ns) / shift_per_unit_of_evidence_ns;
}

// The trial with the least misfit plus price for its distance from the expected shift.
std::size_t best_trial(const std::vector<double>& misfits, double expected_ns) {
  const auto cost = [&](std::size_t trial) {
    return misfits[trial] + price_of(trial_shift_ns(trial) - expected_ns);
  };
  std::size_t best = 0;
  for (std::size_t trial = 1; trial < misfits.size(); ++trial) {
    if (cost(trial) < cost(best)) best = trial;
  }
  return best;
}

double refine_shift(const Probe& probe, double shift_ns, double expected_ns) {
  const auto cost = [&](double at) { return probe.misfit(at) + price_of(at - expected_ns); };
  double least = cost(shift_ns);
  for (double step = trial_step_ns / 2; step > 150; step /= 2) {
    for (const double trial : {shift_ns - step, shift_ns + step}) {
      if (const double trial_cost = cost(trial); trial_cost < least) {
        least = trial_cost;
        shift_ns = trial;
      }
    }
  }
  return shift_ns;
}

// Unless traffic is square, a ramp and a shift look alike. A shift that was only assumed deserves
// less trust still, and so does a large one, above all if it was read from long samples.
double doubt_in(const Alignment& alignment, double sharpness) {
  if (alignment.square_edges) return 400;
  const double shift_ns = std::abs(alignment.clock.median_ns());
  if (shift_ns == 0) return std::lerp(4000, 2000, sharpness);
  return std::max({1000.0, std::min(shift_ns / 3, 2000.0), (1 - sharpness) * shift_ns});
}

}  // namespace

Alignment align_clocks(const FitInputs& inputs) {
  const std::vector<Probe> probes = Probe::place(inputs);
  std::vector<std::vector<double>> misfits(probes.size());
  std::vector<double> mean_misfits(trials);
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    for (std::size_t trial = 0; trial < trials; ++trial) {
      // The inset sets the right shift further apart from those that are off by a kernel.
      misfits[probe].push_back(probes[probe].misfit(trial_shift_ns(trial), trial_inset_ns));
      mean_misfits[trial] += misfits[probe].back() / static_cast<double>(probes.size());
    }
  }
  const double overall_ns = trial_shift_ns(best_trial(mean_misfits, 0));
  Alignment alignment;
  double evidence_for_inset = 0;
  for (std::size_t at = 0; at < probes.size(); ++at) {
    const Probe& probe = probes[at];
    const double rough_ns = trial_shift_ns(best_trial(misfits[at], overall_ns));
    const double shift_ns = refine_shift(probe, rough_ns, overall_ns);
    alignment.clock.knots.push_back({probe.time_ns(), shift_ns});
    evidence_for_inset += probe.misfit(shift_ns) - probe.misfit(shift_ns, trial_inset_ns);
  }
  alignment.square_edges = evidence_for_inset < -clear_evidence;
  if (evidence_for_inset > clear_evidence) {
    for (ClockShift::Knot& knot : alignment.clock.knots) {
      // A shift of zero was assumed and not measured, so it has no bias.
      if (knot.shift_ns != 0) knot.shift_ns += trial_inset_ns / 2;
    }
  }
  alignment.doubt_ns = doubt_in(alignment, inputs.samples->sharpness());
  return alignment;
}

}  // namespace memroof::analysis::attribution
