#pragma once

// Tables with a row per dispatch and counter:
//   Dispatch_ID,...,Kernel_Name,Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value
// One file may hold several passes, stacked or shuffled.

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "import/format.hpp"
#include "import/formats/amd/counter_rows.hpp"
#include "import/formats/amd/execution.hpp"

namespace memroof::import::amd {

bool has_long_counters(const InputFile& file);

class LongCounters {
 public:
  LongCounters(const InputFile& file, const Agents& agents);
  LongCounters(const LongCounters&) = delete;
  LongCounters& operator=(const LongCounters&) = delete;
  ~LongCounters() = default;

  [[nodiscard]] std::size_t passes() const { return passes_.size(); }
  // How many of the file's rows a dispatch takes up in that pass.
  [[nodiscard]] std::size_t rows_per_dispatch(std::size_t pass) const;

  // Adds a pass's launches and counters. `find_launch` may name a launch that is there already.
  using FindLaunch = std::function<std::optional<profile::Id>(const Dispatch&)>;
  void give_to(Execution& execution, std::size_t pass, const FindLaunch& find_launch = {}) const;
  [[nodiscard]] const Dispatch& first_dispatch(std::size_t pass) const;

 private:
  // One dispatch in one pass.
  struct Reading {
    Dispatch dispatch;
    std::size_t rows = 0;
  };
  void read_rows(const InputFile& file, const Agents& agents);
  [[nodiscard]] bool dispatches_recur() const;
  void group_by_counters();

  std::set<std::string, std::less<>> kernel_names_;  // which the readings point into
  std::vector<Reading> readings_;
  CounterRows counters_;  // a row per reading
  std::vector<std::vector<std::size_t>> passes_;
  std::uint64_t repeated_rows_ = 0;
  std::optional<profile::Note> unterminated_;
};

}  // namespace memroof::import::amd
