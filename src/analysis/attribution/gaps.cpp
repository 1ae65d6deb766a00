// Work that ran in a gap is taken to have moved what its class did while it was sampled.

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "analysis/attribution/ledger.hpp"

namespace memroof::analysis::attribution {
namespace {

constexpr double least_gap_error = 0.03;  // of the rate, however alike the sampled launches were

// The rates of sampled launches, weighted by their time.
struct SeenRates {
  double time_ns = 0;
  double count = 0;
  double squares = 0;

  void add(double seen_count, double seen_ns) {
    time_ns += seen_ns;
    count += seen_count;
    squares += seen_count * seen_count / seen_ns;
  }
  [[nodiscard]] double mean() const { return time_ns > 0 ? count / time_ns : 0; }
  [[nodiscard]] double spread() const {
    return std::sqrt(std::max(0.0, (squares / time_ns) - (mean() * mean())));
  }
};

void set_gap_rates(const FitInputs& inputs, std::size_t counter, Ledger& ledger) {
  std::vector<SeenRates> of_class(inputs.classes.size());
  for (Index item = 0; item < ledger.items.size(); ++item) {
    const double running_ns = ledger.running_ns(item);
    const double seen_ns = running_ns - ledger.missing_ns(item);
    if (seen_ns >= std::min(fringe_ns, running_ns)) {
      of_class[ledger.items.group(item)].add(ledger.shares[ledger.at(item, counter)], seen_ns);
    }
  }
  std::unordered_map<Family, SeenRates, Family::Hash> of_family;
  SeenRates of_all;
  for (std::size_t group = 0; group < of_class.size(); ++group) {
    if (of_class[group].time_ns == 0) continue;
    of_family[inputs.classes[group].family].add(of_class[group].count, of_class[group].time_ns);
    of_all.add(of_class[group].count, of_class[group].time_ns);
  }

  const double highest = ledger.counter_entries[counter].highest_rate;
  for (std::size_t group = 0; group < of_class.size(); ++group) {
    ClassAccount& account = ledger.accounts[ledger.at(group, counter)];
    const WorkClass& each = inputs.classes[group];
    if (const SeenRates& seen = of_class[group]; seen.time_ns > 0) {
      const double launches_seen = seen.time_ns / each.mean_ns();
      account.gap_rate = seen.mean();
      account.gap_rate_error =
          seen.spread() + (seen.mean() * (least_gap_error + std::min(1.0, 0.3 / launches_seen)));
    } else if (const auto relatives = of_family.find(each.family); relatives != of_family.end()) {
      account.gap_rate = account.gap_rate_error = relatives->second.mean();
    } else if (each.link_rate) {
      account.gap_rate = account.gap_rate_error = std::min(of_all.mean(), *each.link_rate);
    } else {
      account.gap_rate = of_all.mean();
      account.gap_rate_error = std::max(account.gap_rate, highest - account.gap_rate);
    }
  }
}

void add_to_hole(const Activity& activity, std::size_t hole, Ledger& ledger) {
  const Span part = activity.span().clipped(ledger.samples.holes()[hole]);
  HoleEntry& entry = ledger.hole_entries[hole];
  if (entry.counts.empty()) {
    entry.work = part;
    entry.counts.resize(ledger.samples.counters());
    entry.errors.resize(ledger.samples.counters());
  }
  entry.work.end = std::max(entry.work.end, part.end);
  for (std::size_t counter = 0; counter < ledger.samples.counters(); ++counter) {
    const ClassAccount& account = ledger.accounts[ledger.at(activity.group, counter)];
    entry.counts[counter] += account.gap_rate * part.length();
    entry.errors[counter] += account.gap_rate_error * part.length();
  }
}

}  // namespace

void fill_gaps(const FitInputs& inputs, Ledger& ledger) {
  const Samples& samples = ledger.samples;
  const std::vector<Span>& holes = samples.holes();
  ledger.hole_entries.resize(holes.size());
  if (std::ranges::none_of(ledger.item_entries, [](ItemEntry entry) { return entry.touches_hole; }))
    return;

  for (std::size_t counter = 0; counter < samples.counters(); ++counter) {
    set_gap_rates(inputs, counter, ledger);
  }
  for (Index position = 0; position < inputs.timeline.size(); ++position) {
    const Activity activity = inputs.timeline[position];
    for (std::size_t hole = samples.first_hole_ending_after(activity.start);
         hole < holes.size() && holes[hole].start < activity.span().end; ++hole) {
      add_to_hole(activity, hole, ledger);
    }
  }
}

}  // namespace memroof::analysis::attribution
