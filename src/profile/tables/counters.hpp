#pragma once

// What the hardware counted. Each of these is a table in itself, whose columns are its counters.

#include "profile/packed_column.hpp"
#include "profile/tables/work.hpp"

namespace memroof::profile {

// False for NaN, and for what no 64-bit counter holds. Such a sample is read as a gap.
inline bool is_possible_count(double count) { return count >= 0 && count <= 0x1p64; }

// Counters read per launch in one pass, that is in one execution of those launches. Sources that
// join their passes themselves give one table.
struct CounterTable {
  std::vector<std::string> counters;  // the vendor's names; values are in base units
  std::vector<Id> launches;           // one per row
  std::vector<double> duration_ns;    // per row, in this pass; NaN if unknown
  std::vector<double> values;         // row by row; NaN where a counter is absent

  [[nodiscard]] double at(std::size_t row, std::size_t counter) const {
    return values[row * counters.size() + counter];
  }
};

// Device-wide counters over consecutive intervals, in time order. An idle stretch may be one long
// sample. Time that no sample covers is unknown, never idle.
struct SampleSeries {
  IdOf<Device> device;
  std::vector<std::string> counters;
  PackedColumn<std::int64_t> start_ns;
  PackedColumn<std::int64_t> end_ns;
  PackedColumn<double> values;  // sample by sample: each counter's count in that interval

  [[nodiscard]] std::size_t size() const { return start_ns.size(); }
  [[nodiscard]] double at(std::size_t sample, std::size_t counter) const {
    return values[sample * counters.size() + counter];
  }

  // One sample's counts.
  struct Counts {
    PackedColumn<double>::Iterator first, last;

    [[nodiscard]] auto begin() const { return first; }
    [[nodiscard]] auto end() const { return last; }
  };
  [[nodiscard]] Counts counts(std::size_t sample) const {
    const auto first = values.begin() + static_cast<std::ptrdiff_t>(sample * counters.size());
    return {first, first + std::ssize(counters)};
  }

  // `row` holds a count for each counter.
  template <typename Row = std::initializer_list<double>>
  void append(std::int64_t from_ns, std::int64_t to_ns, const Row& row) {
    start_ns.push_back(from_ns);
    end_ns.push_back(to_ns);
    for (const double count : row) values.push_back(count);
  }
  void append(const SampleSeries& other, std::size_t sample) {
    append(other.start_ns[sample], other.end_ns[sample], other.counts(sample));
  }

  // The samples from `first` to before `end`.
  [[nodiscard]] SampleSeries part(std::size_t first, std::size_t end) const {
    SampleSeries kept{.device = device, .counters = counters};
    for (; first < end; ++first) kept.append(*this, first);
    return kept;
  }
};

}  // namespace memroof::profile
