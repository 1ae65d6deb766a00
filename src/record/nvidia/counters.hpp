#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "record/nvidia/driver.hpp"
#include "record/sampling/counter_source.hpp"

namespace memroof::record::nvidia {

// Counters are forbidden, busy or unsupported. The text gives the cause and the remedy.
class CountersRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// CUPTI decodes on one thread, which takes 4 us for a sample of HBM and 28 us with the pipes and
// L2.
inline std::chrono::nanoseconds usual_interval(const std::vector<std::string>& counters) {
  return std::chrono::microseconds(counters.size() > 2 ? 40 : 20);
}

struct SamplingPlan {
  std::vector<std::string> counters;
  // None for the usual one, which is lengthened where the host cannot keep up with it.
  std::optional<std::chrono::nanoseconds> interval;
  bool may_go_unused = false;  // asks for CounterSource::can_wait
};

// Starts CUPTI's PM sampling of all work on the GPU, whichever process issues it.
std::unique_ptr<CounterSource> start_pm_sampling(const std::filesystem::path& cupti, const Gpu& gpu,
                                                 const SamplingPlan& plan);

// Throws CountersRefused if the program's process will not be able to count launches on the GPU.
void require_counter_access(const std::filesystem::path& cupti, const Gpu& gpu);

}  // namespace memroof::record::nvidia
