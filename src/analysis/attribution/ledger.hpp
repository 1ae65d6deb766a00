#pragma once

// All that attribution keeps: each item's share, and what is needed to put an error bar on any sum
// of shares. A table "by X, then counter" holds X's value for a counter at X * counters + counter.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "analysis/attribution/attribution.hpp"
#include "analysis/attribution/ensemble.hpp"
#include "analysis/attribution/preemption.hpp"

namespace memroof::analysis::attribution {

struct ItemEntry {
  static constexpr unsigned all_of_it = 127;
  std::uint8_t shared : 7 = 0;  // how much of its time lies in samples that also hold other work
  bool touches_hole : 1 = false;
};

// A standard deviation in one byte, to within 9%.
class PackedStdDev {
 public:
  PackedStdDev() = default;
  explicit PackedStdDev(double value)
      : quarter_octaves_(static_cast<std::uint8_t>(
            std::clamp(std::round(4 * std::log2(value + 1)), 0.0, 255.0))) {}

  [[nodiscard]] double value() const {
    constexpr std::array roots_of_two{1.0, 1.189207115002721, std::numbers::sqrt2,
                                      1.681792830507429};
    const auto octaves = static_cast<double>(std::uint64_t{1} << (quarter_octaves_ / 4));
    return (octaves * roots_of_two[quarter_octaves_ % 4]) - 1;
  }

 private:
  std::uint8_t quarter_octaves_ = 0;
};

struct ClassEntry {
  double shared_ns = 0;
  double concurrent_ns = 0;  // the part of that in which other work ran at the same moment
};

// One class and one counter.
struct ClassAccount {
  double doubt = 0;  // the sums of its items' doubts and of their squares
  double doubt_squared = 0;
  double gap_rate = 0;  // what its missing time is filled with, per nanosecond
  double gap_rate_error = 0;
};

struct CounterEntry {
  double highest_rate = 0;  // the peak if known, else the highest seen
  double steady_idle_rate = 0;
  double doubt = 0;  // of all items
  double unattributed_variance = 0;
};

// The traced work that ran in one of Samples::holes.
struct HoleEntry {
  Span work;  // from its first start to its last end within the hole
  std::vector<double> counts;
  std::vector<double> errors;
};

struct Ledger {
  Samples samples;
  Items items;
  RunningTimes preempted;
  ClockShift clock;
  Span work;  // from the first start to the last end

  std::vector<ItemEntry> item_entries;
  std::vector<float> shares;         // by item, then counter: its part of the samples
  std::vector<PackedStdDev> doubts;  // likewise: the standard deviation of that, were the fit exact

  std::vector<ClassEntry> class_entries;
  std::vector<ClassAccount> accounts;  // by class, then counter
  std::vector<Deviations> deviations;  // likewise

  std::vector<CounterEntry> counter_entries;
  std::vector<Unattributed> unattributed;
  std::vector<HoleEntry> hole_entries;

  [[nodiscard]] std::size_t at(std::size_t row, std::size_t counter) const {
    return (row * samples.counters()) + counter;
  }

  [[nodiscard]] double running_ns(Index item) const {
    const auto found = preempted.empty() ? preempted.end() : preempted.find(item);
    return found != preempted.end() ? found->second : length_of(items.work(item));
  }

  // The part of that which no sample covers.
  [[nodiscard]] double missing_ns(Index item) const {
    if (!item_entries[item].touches_hole) return 0;
    Activity whole = activity_of(items, samples, item);
    whole.start = clock.apply(whole.start);
    return running_ns(item) * (samples.missing_ns(whole.span()) / whole.span().length());
  }
};

// Splits every sample, and so fills in the items, the classes and what is unattributed.
void apportion(const FitInputs& inputs, const Idle& idle, const Model& model,
               const std::vector<Fit>& fits, Ledger& ledger);

// After that, sets what missing time is filled with.
void fill_gaps(const FitInputs& inputs, Ledger& ledger);

}  // namespace memroof::analysis::attribution
