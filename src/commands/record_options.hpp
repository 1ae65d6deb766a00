#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "metrics/plan.hpp"

namespace memroof::commands {

// Which parts of the run are recorded.
struct WindowOptions {
  std::optional<std::chrono::nanoseconds> delay;
  std::optional<std::chrono::nanoseconds> duration;
  std::optional<std::uintmax_t> max_bytes;
  bool paused = false;
  bool by_profiler_calls = false;  // cudaProfilerStart and cudaProfilerStop
  std::string signal = "USR1";     // or "USR2"
};

struct RecordOptions {
  std::vector<std::string> command;
  std::string mode = "sample";    // or "exact" or "trace"
  std::string levels;             // "hbm", "all", or empty for the vendor's default
  std::string counters = "auto";  // or "pm" or "gpm"
  std::optional<std::chrono::nanoseconds> interval;
  bool api_calls = false;
  bool keep_arguments = false;
  bool windowed = false;
  WindowOptions window;

  // Which launches exact mode counts.
  std::string kernel;
  std::string range;
  std::uint64_t skip = 0;
  std::uint64_t count = 3;

  // AMD GPUs are not sampled, so there the default is every launch.
  bool count_given = false;

  std::filesystem::path program_output;  // a file for its standard output; empty leaves it ours

  [[nodiscard]] metrics::Goal goal() const {
    if (mode == "exact") return metrics::Goal::exact;
    if (levels.empty()) return metrics::Goal::bounds;
    return levels == "all" ? metrics::Goal::levels : metrics::Goal::hbm;
  }
};

}  // namespace memroof::commands
