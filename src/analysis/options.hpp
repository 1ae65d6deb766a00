#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devices/ceilings.hpp"

namespace memroof::analysis {

namespace needs {
struct Rules;
}

// Chooses launches and transfers. All the conditions that are set must hold.
struct Filter {
  std::string kernel;                     // a regular expression, found in either form of the name
  std::vector<std::uint32_t> dispatches;  // Launch::dispatch
  std::string range;                      // the name of an NVTX or ROCTx range
  std::optional<double> from_ns;          // work that starts in [from, to), from the clock's origin
  std::optional<double> to_ns;
  // Neither the main loop nor the program's calls of cudaProfilerStart narrow the report.
  bool whole_run = false;

  [[nodiscard]] bool names_kernels() const { return !kernel.empty() || !dispatches.empty(); }
  [[nodiscard]] bool has_window() const { return from_ns || to_ns; }
  [[nodiscard]] bool seeks_main_loop() const {
    return !whole_run && !names_kernels() && !has_window();
  }
  [[nodiscard]] bool active() const { return names_kernels() || has_window() || !range.empty(); }
};

// How a report adds sites up. `kernel` leaves the choice to it: by part of the program, beside the
// kernels. So does `buffer`, which shows the buffers in their place.
enum class Grouping : std::uint8_t { kernel, operator_name, module, line, buffer };
std::string_view name_of(Grouping by);  // "part" for `kernel`

struct Options {
  Filter filter;
  std::string device;  // a datasheet entry that replaces what the input says, or empty
  std::optional<double> peak_bytes_per_s;     // replaces the HBM peak
  std::optional<devices::Ceilings> ceilings;  // replace those that the profile holds
  std::shared_ptr<const needs::Rules> needs;  // from --needs, or null
  Grouping by = Grouping::kernel;
};

}  // namespace memroof::analysis
