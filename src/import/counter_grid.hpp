#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "import/format.hpp"
#include "profile/profile.hpp"

namespace memroof::import {

// Gathers a counter table whose counters are not known in advance.
class CounterGrid {
 public:
  std::size_t column(std::string_view counter);
  void set(profile::Id launch, std::size_t column, double value);
  void copy_row(profile::Id from, profile::Id to) { rows_[to] = rows_[from]; }
  void set_duration(profile::Id launch, double duration_ns);

  // NaN if it was not set.
  [[nodiscard]] double value(profile::Id launch, std::string_view counter) const;

  // Leaves out the counters that no launch has a value for.
  [[nodiscard]] profile::CounterTable table(const CounterFilter& keeps = {}) const;

 private:
  struct Row {
    double duration_ns = std::numeric_limits<double>::quiet_NaN();
    std::vector<double> values;
  };

  std::map<std::string, std::size_t, std::less<>> columns_;
  std::map<profile::Id, Row> rows_;
};

}  // namespace memroof::import
