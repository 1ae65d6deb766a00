#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "record/launcher/run_log.hpp"
#include "record/nvidia/driver.hpp"
#include "record/nvidia/tools.hpp"
#include "record/options.hpp"
#include "record/sampling/sampler.hpp"
#include "record/shared_sampler/subscription.hpp"

namespace memroof::record::nvidia {

// Which launches of each distinct kernel and shape exact mode counts, or footprint mode measures.
struct LaunchChoice {
  std::string kernel;  // a POSIX extended regular expression; empty for all
  std::string range;
  std::uint64_t skip = 0;
  std::uint64_t count = 0;
};

struct Plan {
  Mode mode = Mode::trace;
  std::function<std::vector<std::string>(const Gpu&)> counters_for;
  std::optional<std::chrono::nanoseconds> interval;  // between samples; none for the usual one
  LaunchChoice launches;
  Counters counters = Counters::automatic;
  bool api_calls = false;        // trace launch calls even before a range opens
  bool shares_samplers = false;  // with the other ranks of a job
  bool until_measured = false;
};

// Collects from NVIDIA GPUs into the run's spool folder for as long as it exists. Whatever cannot
// be collected is left out with a warning, so the program can always run.
class Collection {
 public:
  Collection(const Driver& driver, const Plan& plan, RunLog& log);

  // What the program's environment needs for it to be traced.
  [[nodiscard]] const std::map<std::string, std::string>& environment() const {
    return environment_;
  }

 private:
  // Returns whether the GPU's counters will be read as planned, through CUPTI.
  bool start_counters(const Gpu& gpu, const Tools& tools, const Plan& plan, RunLog& log);
  // Returns why it could not, or nothing.
  std::string start_gpm(const Gpu& gpu, RunLog& log);

  std::map<std::string, std::string> environment_;
  std::vector<std::unique_ptr<Sampler>> samplers_;
  std::vector<std::unique_ptr<shared_sampler::Subscription>> subscriptions_;
};

}  // namespace memroof::record::nvidia
