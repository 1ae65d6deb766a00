#include "analysis/attribution/attribution.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/attribution/alignment.hpp"
#include "analysis/attribution/ledger.hpp"

namespace memroof::analysis::attribution {
namespace {

// A peak that the samples exceed belongs to another device, and must not cap them.
std::vector<std::optional<double>> check_peaks(const Samples& samples, const Limits& limits) {
  std::vector<std::optional<double>> peak_rates(samples.counters());
  for (std::size_t counter = 0; counter < std::min(peak_rates.size(), limits.peak_per_s.size());
       ++counter) {
    if (!(limits.peak_per_s[counter] > 0.0)) continue;
    double rate = *limits.peak_per_s[counter] / 1e9;
    for (std::size_t sample = 0; sample < samples.size(); ++sample) {
      if (!samples.usable(sample)) continue;
      const double length_ns = std::max(samples.span(sample).length(), samples.interval_ns());
      rate = std::max(rate, samples.count(sample, counter) / length_ns);
    }
    peak_rates[counter] = rate;
  }
  return peak_rates;
}

FitInputs prepare_inputs(const Limits& limits, Ledger& ledger) {
  FitInputs inputs{.samples = &ledger.samples,
                   .timeline = Timeline(ledger.items, ledger.samples),
                   .peak_rates = check_peaks(ledger.samples, limits),
                   .timely_counter = limits.timely_counter};
  ledger.preempted = cut_out_foreign_turns(inputs.timeline);
  inputs.classes = assign_classes(inputs.timeline);
  const Alignment alignment = align_clocks(inputs);
  ledger.clock = alignment.clock;
  inputs.timeline.set_clock(alignment.clock);
  inputs.clock_doubt_ns = alignment.doubt_ns;
  inputs.square_edges = alignment.square_edges;
  return inputs;
}

}  // namespace

Attribution::Attribution(const profile::Profile& profile, const profile::SampleSeries& series,
                         const Limits& limits)
    : Attribution(profile, series, limits, scope::work_by_device(profile).at(series.device)) {}

Attribution::Attribution(const profile::Profile& profile, const profile::SampleSeries& series,
                         const Limits& limits, scope::WorkView work) {
  const auto ledger = std::make_shared<Ledger>(
      Ledger{.samples = Samples(series, limits.clock_column), .items = Items(profile, work)});
  const FitInputs inputs = prepare_inputs(limits, *ledger);
  const Idle idle(inputs);
  const Model model(inputs, Variant{});
  std::vector<Fit> fits;
  {
    const std::vector<Row> rows = choose_rows(inputs);
    const SparseRows design = model.design(inputs, rows);
    for (std::size_t counter = 0; counter < ledger->samples.counters(); ++counter) {
      fits.push_back(fit_counter(inputs, idle, rows, model, design, counter));
    }
    measure_contention(inputs, idle, rows, fits);
    ledger->deviations = refit_variants(inputs, idle, rows, model, fits);
  }
  apportion(inputs, idle, model, fits, *ledger);
  fill_gaps(inputs, *ledger);
  ledger_ = ledger;
}

std::int64_t Attribution::running_ns(profile::Id launch) const {
  if (!ledger_->preempted.empty()) {
    const std::optional<Index> item = ledger_->items.of_launch(launch);
    const auto found = item ? ledger_->preempted.find(*item) : ledger_->preempted.end();
    if (found != ledger_->preempted.end()) return std::llround(found->second);
  }
  const profile::Launch& whole = ledger_->items.profile().launches[launch];
  return whole.timed() ? whole.duration_ns() : 0;
}

const std::vector<Unattributed>& Attribution::unattributed() const { return ledger_->unattributed; }

Gaps Attribution::gaps() const {
  Gaps gaps;
  for (const Span hole : ledger_->samples.holes()) {
    // A program may take long to start, and nothing of its work is lost then.
    if (!std::isfinite(hole.length()) || hole.end <= ledger_->work.start) continue;
    ++gaps.count;
    gaps.time_ns += std::llround(hole.length());
  }
  return gaps;
}

Preemption Attribution::preemption() const {
  Preemption preemption{.launches = ledger_->preempted.size()};
  for (const auto& [item, own_ns] : ledger_->preempted) {
    preemption.time_ns += ledger_->items.work(item).duration_ns() - std::llround(own_ns);
  }
  return preemption;
}

std::int64_t Attribution::clock_shift_ns() const {
  return std::llround(ledger_->clock.median_ns());
}

}  // namespace memroof::analysis::attribution
