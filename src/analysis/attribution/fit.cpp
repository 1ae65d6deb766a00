#include "analysis/attribution/fit.hpp"

#include <algorithm>
#include <limits>

namespace memroof::analysis::attribution {
namespace {

constexpr int reweightings = 3;
constexpr double timestamp_jitter_ns = 100;
// Until samples show otherwise, 20 us of a class scatters by a tenth of its swing.
constexpr double assumed_scatter = 0.1 * 0.1 * 20e3;
constexpr double samples_that_assumption_is_worth = 1;
// Segments are a coarse picture of a launch, so one may have to exceed the peak a little.
constexpr double peak_allowance = 1.1;
// Besides its payload a copy causes write-backs, and reads to fill partly written sectors.
constexpr double link_allowance = 2;

void observe(const FitInputs& inputs, const Idle& idle, const std::vector<Row>& rows,
             std::size_t counter, Fit& fit) {
  std::vector<double> counts(inputs.classes.size());
  std::vector<double> times(inputs.classes.size());
  fit.highest_rate = 1e-9;  // keeps variances positive for a counter that never moves
  for (const Row& row : rows) {
    const Span span = inputs.samples->span(row.sample);
    const double busy = busy_ns(row.nearby, span);
    const double target =
        std::max(0.0, inputs.samples->count(row.sample, counter) -
                          (idle.rate_in(row.sample, counter) * (span.length() - busy)));
    fit.targets.push_back(target);
    fit.highest_rate =
        std::max(fit.highest_rate, target / std::min(busy + fringe_ns, span.length()));
    double summed_ns = 0;
    for (const Activity& activity : row.nearby) summed_ns += activity.working().overlap(span);
    for (const Activity& activity : row.nearby) {
      const double own_ns = activity.working().overlap(span);
      counts[activity.group] += target * own_ns / std::max(summed_ns, fringe_ns);
      times[activity.group] += own_ns;
    }
  }

  const std::optional<double> peak = inputs.peak_rates[counter];
  if (peak) fit.highest_rate = std::min(fit.highest_rate, *peak);
  for (std::size_t group = 0; group < inputs.classes.size(); ++group) {
    double bound = peak ? peak_allowance * *peak : std::numeric_limits<double>::infinity();
    if (const std::optional<double> link_rate = inputs.classes[group].link_rate;
        link_rate && peak) {
      bound = std::min(bound, (link_allowance * *link_rate) + (1e-3 * *peak));
    }
    const double highest = std::min(fit.highest_rate, bound);
    const double rate = std::min(highest, counts[group] / std::max(times[group], 1.0));
    fit.beliefs.push_back({rate, highest, bound});
  }
}

std::vector<double> assume_scatter(const Model& model, const std::vector<Belief>& beliefs) {
  std::vector<double> scatter(model.parameters());
  for (std::size_t group = 0; group < beliefs.size(); ++group) {
    const Index end =
        group + 1 < beliefs.size() ? model.layouts()[group + 1].first : model.parameters();
    const double swing = beliefs[group].swing();
    std::fill(scatter.begin() + model.layouts()[group].first, scatter.begin() + end,
              assumed_scatter * swing * swing);
  }
  return scatter;
}

void weigh_rows(const SparseRows& design, Fit& fit) {
  const double jitter = timestamp_jitter_ns * fit.highest_rate;
  fit.variances.resize(design.rows());
  for (std::size_t row = 0; row < design.rows(); ++row) {
    fit.variances[row] = design.dot(row, fit.scatter) + (jitter * jitter);
  }
}

// Blames each residual on the parameters in its row, in proportion to their present scatter. An
// erratic class, such as one that stalls, thus loses its say in the rates of its neighbours.
void learn_scatter(const SparseRows& design, const std::vector<double>& assumed, Fit& fit) {
  std::vector<double> evidence(design.columns());
  std::vector<double> surprise(design.columns());
  for (std::size_t row = 0; row < design.rows(); ++row) {
    const double squared = fit.residuals[row] * fit.residuals[row] / fit.variances[row];
    for (const auto& [parameter, time_ns] : design.row(row)) {
      const double blame = time_ns * fit.scatter[parameter] / fit.variances[row];
      evidence[parameter] += blame;
      surprise[parameter] += blame * squared;
    }
  }
  for (std::size_t parameter = 0; parameter < design.columns(); ++parameter) {
    fit.scatter[parameter] = ((surprise[parameter] * fit.scatter[parameter]) +
                              (samples_that_assumption_is_worth * assumed[parameter])) /
                             (evidence[parameter] + samples_that_assumption_is_worth);
  }
}

}  // namespace

Fit fit_counter(const FitInputs& inputs, const Idle& idle, const std::vector<Row>& rows,
                const Model& model, const SparseRows& design, std::size_t counter) {
  Fit fit;
  observe(inputs, idle, rows, counter, fit);
  const Prior prior = make_prior(model, fit.beliefs);
  const std::vector<double> assumed = assume_scatter(model, fit.beliefs);
  fit.rates = prior.start;
  fit.scatter = assumed;
  fit.residuals.resize(rows.size());
  weigh_rows(design, fit);
  for (int round = 0; round < reweightings; ++round) {
    fit.rates = solve_bounded({{&design, &fit.targets, &fit.variances}, prior.equations()},
                              prior.upper, fit.rates);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      fit.residuals[row] = fit.targets[row] - design.dot(row, fit.rates);
    }
    learn_scatter(design, assumed, fit);
    weigh_rows(design, fit);
  }
  return fit;
}

void measure_contention(const FitInputs& inputs, const Idle& idle, const std::vector<Row>& rows,
                        std::vector<Fit>& fits) {
  const Model flat(inputs, {.ramps = false});
  const SparseRows design = flat.design(inputs, rows);
  for (std::size_t counter = 0; counter < fits.size(); ++counter) {
    const Fit fit = fit_counter(inputs, idle, rows, flat, design, counter);
    for (const Model::Layout& layout : flat.layouts())
      fits[counter].contention.push_back(fit.scatter[layout.first]);
  }
}

}  // namespace memroof::analysis::attribution
