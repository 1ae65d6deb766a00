#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "import/formats/amd/execution.hpp"
#include "import/formats/amd/names.hpp"
#include "import/name_map.hpp"

namespace memroof::import::amd {

// Gathers counters that arrive one value at a time, in any order, into rows.
class CounterRows {
 public:
  using Column = std::uint32_t;

  Column column(std::string_view recorded_name);

  // Adds one instance's share of a counter.
  void add(std::size_t row, Column column, double value);
  // Sets a counter's total, or adds one channel's share. False if the row has that total already.
  bool set(std::size_t row, Column column, double value);

  [[nodiscard]] std::vector<Column> columns_of(std::size_t row) const;  // in order

  struct Owner {
    std::size_t row = 0;
    profile::Id launch = 0;
  };
  // Makes one counter table of these rows.
  void give_to(Execution& execution, std::span<const Owner> owners) const;
  // The same, where the rows are numbered as the execution's launches.
  void give_rows_of_launches_to(Execution& execution) const;

 private:
  struct Cell {
    Column column = 0;
    double value = 0;
  };
  std::pair<Cell&, bool> cell(std::size_t row, Column column);

  NameMap<Column> recorded_columns_;
  NameMap<Column> unified_columns_;
  std::vector<std::string> names_;
  std::size_t channels_ = 0;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace memroof::import::amd
