#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "monitor/reading.hpp"

namespace memroof::monitor {

// What a driver says of one process on one GPU.
struct ProcessUse {
  std::optional<double> memory_bytes;
  double activity = 0;  // in any unit that the GPU's processes have in common
  bool idle = false;    // the driver shows that it did nothing in the whole interval
};

// Names the processes, the most active first. No hardware counts traffic by process, so one has a
// share only if it was idle, or all the others were.
std::vector<Process> describe_processes(const std::map<std::int64_t, ProcessUse>& uses_by_pid);

}  // namespace memroof::monitor
