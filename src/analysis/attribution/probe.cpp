#include "analysis/attribution/probe.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "analysis/attribution/noise.hpp"
#include "analysis/attribution/solver.hpp"

namespace memroof::analysis::attribution {
namespace {

constexpr double shortest_epoch_ns = 200e6;
constexpr double most_epochs = 64;
constexpr std::size_t rows_per_probe = 1000;
constexpr std::size_t members_per_probe = 10'000;
// With as many rates as rows any shift would fit, so lesser classes share one by their duration.
constexpr Index own_columns = 40;
constexpr Index shared_columns = 12;
// Where the tail of one kernel overlaps the head of the next, their rates do not add up.
constexpr Index overlap_column = own_columns + shared_columns;
// Of the peak. Below it the counter shows background traffic, and not the edges of work.
constexpr double faintest_rate = 0.01;

}  // namespace

std::vector<Probe> Probe::place(const FitInputs& inputs) {
  if (inputs.timeline.size() == 0 || inputs.timely_counter >= inputs.samples->counters()) return {};
  const Span run{inputs.timeline[0].start, inputs.timeline[inputs.timeline.size() - 1].span().end};
  const double epochs = std::clamp(std::ceil(run.length() / shortest_epoch_ns), 1.0, most_epochs);

  std::vector<Probe> probes(static_cast<std::size_t>(epochs), Probe(inputs));
  sweep(inputs, reach_ns, [&](std::size_t sample, Span span, Nearby nearby) {
    const double epoch =
        std::clamp(epochs * (span.start - run.start) / run.length(), 0.0, epochs - 1);
    Probe& probe = probes[static_cast<std::size_t>(epoch)];
    const auto has_edge = [&](const Activity& activity) {
      return starts_or_ends_within(activity, span.widened(reach_ns));
    };
    if (probe.draws(sample) && std::ranges::any_of(nearby, has_edge)) probe.add(sample, nearby);
  });
  for (Probe& probe : probes) {
    for (const Row& row : probe.rows_)
      probe.counts_.push_back(inputs.samples->count(row.sample, inputs.timely_counter));
  }
  const double faintest = faintest_rate * inputs.peak_rates[inputs.timely_counter].value_or(0) *
                          inputs.samples->interval_ns() * inputs.samples->sharpness();
  std::erase_if(probes, [&](const Probe& probe) {
    return probe.counts_.empty() || std::ranges::max(probe.counts_) <= faintest;
  });
  for (Probe& probe : probes) probe.assign_columns();
  return probes;
}

bool Probe::draws(std::size_t sample) const { return Noise().uniform(sample) < chance_; }

// Thins the rows whenever they are too many, so that they end up spread over the whole stretch.
void Probe::add(std::size_t sample, Nearby nearby) {
  if (nearby.size() > members_per_probe / 10) return;
  rows_.push_back({sample, 1, {nearby.begin(), nearby.end()}});
  members_ += nearby.size();
  while (rows_.size() > rows_per_probe || members_ > members_per_probe) {
    chance_ *= 0.8;
    std::erase_if(rows_, [&](const Row& row) { return !draws(row.sample); });
    members_ = 0;
    for (const Row& row : rows_) members_ += row.nearby.size();
  }
}

void Probe::assign_columns() {
  std::vector<double> times(inputs_->classes.size());
  for (const Row& row : rows_) {
    for (const Activity& activity : row.nearby) {
      times[activity.group] += activity.working().overlap(inputs_->samples->span(row.sample));
    }
  }
  std::vector<Index> ranked(times.size());
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater{}, [&](Index group) { return times[group]; });
  columns_.resize(ranked.size());
  for (Index rank = 0; rank < ranked.size(); ++rank) {
    const auto octave =
        static_cast<Index>(std::log2(1 + (inputs_->classes[ranked[rank]].mean_ns() / 2e3)));
    columns_[ranked[rank]] =
        rank < own_columns ? rank : own_columns + std::min(octave, shared_columns - 1);
  }
}

double Probe::misfit(double shift_ns, double inset_ns) const {
  SparseRows design(overlap_column + 1);
  static_assert(overlap_column < 64);
  std::array<double, overlap_column + 1> times{};
  for (const Row& row : rows_) {
    const Span span = inputs_->samples->span(row.sample).moved(-shift_ns);
    std::uint64_t present = std::uint64_t{1} << overlap_column;
    double busy_until = span.start;
    for (const Activity& activity : row.nearby) {
      const Span moving =
          activity.working().widened(-std::min(inset_ns, activity.working().length() / 4));
      present |= std::uint64_t{1} << columns_[activity.group];
      times[columns_[activity.group]] += moving.overlap(span);
      times[overlap_column] -= moving.overlap({span.start, std::min(busy_until, span.end)});
      busy_until = std::max(busy_until, moving.end);
    }
    for (; present != 0; present &= present - 1) {
      const int column = std::countr_zero(present);
      if (times[column] != 0) design.add(column, times[column]);
      times[column] = 0;
    }
    design.end_row();
  }

  const double resolution = 0.003 * std::ranges::max(counts_);
  const std::vector<double> variances(design.rows(), 100 * resolution * resolution);
  const std::vector<double> rates =
      solve_bounded({{&design, &counts_, &variances}},
                    std::vector(design.columns(), std::numeric_limits<double>::infinity()),
                    std::vector(design.columns(), 0.0));
  double squares = 0;
  double informative_rows = 0;
  for (std::size_t row = 0; row < design.rows(); ++row) {
    const double residual = counts_[row] - design.dot(row, rates);
    squares += (residual * residual) + (resolution * resolution);
    informative_rows += counts_[row] > resolution ? 1 : 0;
  }
  // Residuals are mostly the flat model's own error, so rows are far from independent evidence,
  // and long samples of a periodic program can favour a wrong shift again and again.
  return std::min(informative_rows / 8, 100.0) * inputs_->samples->sharpness() * std::log(squares);
}

double Probe::time_ns() const {
  double sum = 0;
  for (const Row& row : rows_) sum += inputs_->samples->span(row.sample).start;
  return sum / static_cast<double>(rows_.size());
}

}  // namespace memroof::analysis::attribution
