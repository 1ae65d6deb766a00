#pragma once

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::profile {

// Finds the row that belongs to a launch or transfer, in a table of API calls, operator calls or
// queue times. Keeps a reference to the table.
template <typename Row>
class CorrelationIndex {
 public:
  explicit CorrelationIndex(const std::vector<Row>& table) : table_(&table) {
    if (std::ranges::is_sorted(table, {}, order_of)) return;
    order_.resize(table.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](Id row) { return order_of(table[row]); });
  }

  // Null if there is none. Of nested calls with one correlation, the outermost.
  [[nodiscard]] const Row* find(Id process, std::uint64_t correlation) const {
    if (correlation == 0) return nullptr;
    const std::pair wanted(process, correlation);
    const auto search = [&](const auto& sorted, auto row_of) -> const Row* {
      const auto key_of = [&](const auto& entry) {
        return std::pair(Id(row_of(entry)->process), row_of(entry)->correlation);
      };
      const auto found = std::ranges::lower_bound(sorted, wanted, {}, key_of);
      return found != sorted.end() && key_of(*found) == wanted ? row_of(*found) : nullptr;
    };
    if (order_.empty()) return search(*table_, [](const Row& row) { return &row; });
    return search(order_, [this](Id row) { return &(*table_)[row]; });
  }
  [[nodiscard]] const Row* of(const Work& work) const {
    return find(work.process, work.correlation);
  }

 private:
  static auto order_of(const Row& row) {
    if constexpr (requires { row.start_ns; }) {
      return std::tuple(row.process, row.correlation, row.start_ns);
    } else {
      return std::tuple(row.process, row.correlation);
    }
  }

  const std::vector<Row>* table_;
  std::vector<Id> order_;  // left empty if the table is in order
};

}  // namespace memroof::profile
