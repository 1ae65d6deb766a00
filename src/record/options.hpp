#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "metrics/plan.hpp"

namespace memroof::record {

// Which parts of the run are recorded.
struct WindowOptions {
  std::optional<std::chrono::nanoseconds> delay;
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::uintmax_t> max_bytes;
  bool paused = false;
  bool by_profiler_calls = false;  // cudaProfilerStart and cudaProfilerStop
  std::string signal = "USR1";     // or "USR2"
};

enum class Mode : std::uint8_t { trace, sample, exact, footprint };

// Where sample mode gets its figures. `automatic` is PM sampling, or NVML's GPM if that is refused.
enum class Counters : std::uint8_t { automatic, pm, gpm };

struct Options {
  std::vector<std::string> command;
  Mode mode = Mode::sample;
  std::optional<metrics::Goal> levels;  // none for the vendor's default
  Counters counters = Counters::automatic;
  std::optional<std::chrono::nanoseconds> interval;
  bool api_calls = false;
  bool keep_arguments = false;
  bool no_sites = false;
  bool windowed = false;
  WindowOptions window;

  bool until_measured = false;  // footprint mode ends the program once it has enough
  bool runs_again = false;      // so the launcher keeps its standard streams

  // Which launches exact mode counts, and footprint mode measures.
  std::string kernel;
  std::string range;
  std::uint64_t skip = 0;
  std::uint64_t count = 3;

  // AMD GPUs are not sampled, so there the default is every launch.
  bool count_given = false;

  std::filesystem::path program_output;  // a file for its standard output; empty leaves it ours

  [[nodiscard]] metrics::Goal goal() const {
    return mode == Mode::exact ? metrics::Goal::exact : levels.value_or(metrics::Goal::bounds);
  }
};

}  // namespace memroof::record
