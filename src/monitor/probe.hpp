#pragma once

// This folder reads whole GPUs live, through NVML or amdgpu, for `watch` and `record`.

#include <functional>
#include <stdexcept>
#include <vector>

#include "monitor/reading.hpp"

namespace memroof::monitor {

// A source of figures does not work here. The text is a clause that says why.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Each call covers the time since the last. What fails is unknown in the result, with its reason.
using TrafficMeter = std::function<Traffic()>;
using ProcessMeter = std::function<std::vector<Process>()>;

// One GPU, and the means to read it.
struct Probe {
  Gpu gpu;
  TrafficMeter traffic;
  ProcessMeter processes;

  [[nodiscard]] Reading read() const { return {gpu, traffic(), processes()}; }
};

}  // namespace memroof::monitor
