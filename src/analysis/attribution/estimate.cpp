// Sums the ledger over a selection, and puts an error bar on the sum.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/attribution/ledger.hpp"
#include "support/units.hpp"

namespace memroof::analysis::attribution {
namespace {

constexpr double to_95_percent = 2.12;  // Student's t for the ensemble's 16 members
// Of the count, for what no refit can show: counters differ a little from run to run, and they
// include page-table walks and the traffic of the profiler itself.
constexpr double least_error_alone = 0.003;
constexpr double least_error_shared = 0.01;
// How alike the errors of a class's launches are, at the least and in a small part of the class.
constexpr double least_correlation = 0.1;
constexpr double correlation_in_a_part = 0.3;

// The selected items of one class, for one counter.
struct Tally {
  double count = 0;
  double doubt = 0;
  double doubt_squared = 0;
};

struct ClassTally {
  double running_ns = 0;
  double missing_ns = 0;
  std::vector<Tally> counters;
};

struct Selected {
  std::map<Index, ClassTally> classes;
  std::vector<ClassTally*> found_classes;  // by class: null, or its entry in the map
  double running_ns = 0;
  double shared_ns = 0;
  double missing_ns = 0;

  void add(const Ledger& ledger, std::optional<Index> item) {
    if (!item) return;
    const double own_ns = ledger.running_ns(*item);
    const double unseen_ns = ledger.missing_ns(*item);
    const Index group = ledger.items.group(*item);
    if (found_classes[group] == nullptr) {
      found_classes[group] = &classes[group];
      found_classes[group]->counters.resize(ledger.samples.counters());
    }
    ClassTally& of_class = *found_classes[group];
    of_class.running_ns += own_ns;
    of_class.missing_ns += unseen_ns;
    running_ns += own_ns;
    missing_ns += unseen_ns;
    shared_ns += own_ns * ledger.item_entries[*item].shared / ItemEntry::all_of_it;
    for (std::size_t counter = 0; counter < of_class.counters.size(); ++counter) {
      const double doubt = ledger.doubts[ledger.at(*item, counter)].value();
      Tally& tally = of_class.counters[counter];
      tally.count += ledger.shares[ledger.at(*item, counter)];
      tally.doubt += doubt;
      tally.doubt_squared += doubt * doubt;
    }
  }
};

double share_of_class(const ClassAccount& account, double doubt) {
  return account.doubt > 0 ? std::clamp(doubt / account.doubt, 0.0, 1.0) : 0;
}

// From launches that differ from the average of their class. That partly averages out.
double scatter_variance(const Ledger& ledger, Index group, std::size_t counter, Tally tally) {
  const ClassEntry& entry = ledger.class_entries[group];
  const double concurrency = entry.shared_ns > 0 ? entry.concurrent_ns / entry.shared_ns : 0;
  const double left_out =
      1 - share_of_class(ledger.accounts[ledger.at(group, counter)], tally.doubt);
  const double alike =
      std::min(1.0, least_correlation + concurrency + (correlation_in_a_part * left_out));
  return std::lerp(std::max(0.0, tally.doubt_squared), tally.doubt * tally.doubt, alike * alike);
}

double scatter_variance(const Ledger& ledger, const Selected& selected, std::size_t counter) {
  double inside = 0;
  double doubt = 0;
  for (const auto& [group, of_class] : selected.classes) {
    inside += scatter_variance(ledger, group, counter, of_class.counters[counter]);
    doubt += of_class.counters[counter].doubt;
  }
  if (2 * doubt < ledger.counter_entries[counter].doubt) return inside;

  // What a selection gains, the rest loses: most of a run is known as well as its remainder is.
  double outside = ledger.counter_entries[counter].unattributed_variance;
  for (Index group = 0; group < ledger.class_entries.size(); ++group) {
    const ClassAccount& account = ledger.accounts[ledger.at(group, counter)];
    Tally rest{0, account.doubt, account.doubt_squared};
    if (const auto found = selected.classes.find(group); found != selected.classes.end()) {
      rest.doubt -= found->second.counters[counter].doubt;
      rest.doubt_squared -= found->second.counters[counter].doubt_squared;
    }
    outside += scatter_variance(ledger, group, counter, rest);
  }
  return std::min(inside, outside);
}

// From not knowing the true rates.
double ensemble_variance(const Ledger& ledger, const Selected& selected, std::size_t counter) {
  Deviations sums{};
  for (const auto& [group, of_class] : selected.classes) {
    const std::size_t at = ledger.at(group, counter);
    const double seen_ns = of_class.running_ns - of_class.missing_ns;
    if (seen_ns <= 0) continue;
    const double share = share_of_class(ledger.accounts[at], of_class.counters[counter].doubt) *
                         of_class.running_ns / seen_ns;
    for (std::size_t member = 0; member < ensemble_size; ++member) {
      sums[member] += share * ledger.deviations[at][member];
    }
  }
  double squares = 0;
  for (const double sum : sums) squares += sum * sum;
  return squares / ensemble_size;
}

// Not std::hypot, which would tie the program to glibc 2.35.
double in_quadrature(double a, double b) { return std::sqrt((a * a) + (b * b)); }

struct ErrorParts {
  double split = 0;
  double gaps = 0;
  double untraced = 0;
};

// An estimate says nothing once its interval spans most of what the work could have moved.
std::string reason_if_unknown(const Ledger& ledger, const Selected& selected, std::size_t counter,
                              const Estimate& estimate, const ErrorParts& parts) {
  if (selected.running_ns == 0) return "no timed work of this device is selected";
  if (estimate.coverage == 0) return "no sample covers the time in which it ran";
  const double most = ledger.counter_entries[counter].highest_rate * selected.running_ns;
  if (estimate.error <= std::max(0.5 * estimate.total, 0.3 * most)) return {};
  if (parts.gaps >= std::max(parts.split, parts.untraced)) {
    return fmt::format("samples cover only {:.2g}% of its time", 100 * estimate.coverage);
  }
  if (parts.untraced >= parts.split) return "untraced work was using the device at the same time";
  return fmt::format("samples of {} cannot tell it from the work around it",
                     support::format_time(ledger.samples.interval_ns()));
}

Estimate estimate_counter(const Ledger& ledger, const Selected& selected, std::size_t counter) {
  Estimate estimate;
  ErrorParts parts;
  for (const auto& [group, of_class] : selected.classes) {
    const ClassAccount& account = ledger.accounts[ledger.at(group, counter)];
    estimate.sampled += of_class.counters[counter].count;
    estimate.total += of_class.counters[counter].count + (account.gap_rate * of_class.missing_ns);
    parts.gaps = in_quadrature(parts.gaps, account.gap_rate_error * of_class.missing_ns);
  }
  const double seen_ns = std::max(0.0, selected.running_ns - selected.missing_ns);
  const double shared = seen_ns > 0 ? std::min(1.0, selected.shared_ns / seen_ns) : 0;
  estimate.coverage = seen_ns > 0 ? seen_ns / selected.running_ns : 0;
  estimate.method = shared <= 0.25 ? Method::sampled : Method::fitted;

  parts.split =
      in_quadrature(to_95_percent * std::sqrt(ensemble_variance(ledger, selected, counter) +
                                              scatter_variance(ledger, selected, counter)),
                    std::lerp(least_error_alone, least_error_shared, shared) * estimate.total);
  // Steady untraced traffic either goes on beneath the work or takes turns with it.
  parts.untraced = std::min(estimate.total,
                            ledger.counter_entries[counter].steady_idle_rate * selected.running_ns);
  estimate.error = in_quadrature(parts.split, parts.gaps) + parts.untraced;
  estimate.unknown = reason_if_unknown(ledger, selected, counter, estimate, parts);
  return estimate;
}

}  // namespace

std::vector<Estimate> Attribution::estimate(scope::WorkView selection) const {
  const Ledger& ledger = *ledger_;
  Selected selected{.found_classes = std::vector<ClassTally*>(ledger.class_entries.size())};
  scope::for_each_prefetched(ledger.items.profile(), selection.launches, [&](profile::Id id) {
    selected.add(ledger, ledger.items.of_launch(id));
  });
  for (const profile::Id id : selection.transfers)
    selected.add(ledger, ledger.items.of_transfer(id));
  std::vector<Estimate> estimates;
  estimates.reserve(ledger.samples.counters());
  for (std::size_t counter = 0; counter < ledger.samples.counters(); ++counter) {
    estimates.push_back(estimate_counter(ledger, selected, counter));
  }
  return estimates;
}

}  // namespace memroof::analysis::attribution
