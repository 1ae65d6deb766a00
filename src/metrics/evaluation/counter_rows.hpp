#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <vector>

#include "metrics/chip.hpp"
#include "metrics/evaluation/totals.hpp"
#include "profile/profile.hpp"

namespace memroof::metrics {

// A profile's counter tables, indexed by launch and narrowed to the counters that a chip uses.
class CounterRows {
 public:
  CounterRows(const Chip& chip, const profile::Profile& profile);

  [[nodiscard]] Totals total(std::span<const profile::Id> launches) const;
  [[nodiscard]] bool has_counts_of_kernel(profile::Id launch) const {
    return counted_kernels_.contains(profile_.launches[launch].kernel);
  }

 private:
  struct Column {
    std::size_t position;  // in its table
    std::size_t counter;   // in Chip::counters
    bool averaged;
  };
  struct Table {
    std::vector<Column> columns;  // by counter
    std::size_t pass = 0;         // tables with the same counters are one pass
  };
  struct Row {
    std::uint32_t table;
    std::uint32_t row;
  };
  // Launches that do the same work.
  struct Group {
    double calls = 0;
    std::vector<profile::Id> counted;
  };
  class Gathering;

  [[nodiscard]] std::span<const Row> rows_of(profile::Id launch) const;
  [[nodiscard]] double duration_of(const Row& row) const;  // 0 if unknown
  void find_groups();

  const profile::Profile& profile_;
  std::size_t counter_count_;
  std::vector<Table> tables_;
  std::vector<Row> rows_;                 // by launch
  std::vector<std::uint32_t> first_row_;  // for each launch, and one past the last
  std::vector<std::uint32_t> group_of_;   // for each launch
  std::vector<Group> groups_;
  std::set<profile::Id> counted_kernels_;
};

}  // namespace memroof::metrics
