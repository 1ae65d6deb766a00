#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cupti/api.hpp"

namespace memroof::cupti {

// Counters scheduled for one chip: the configuration that collects them, and the evaluation of
// what was collected. Every call can throw Error.
class CounterSet {
 public:
  // Those of `wanted` that the chip lacks are left out.
  CounterSet(CUpti_ProfilerType type, const std::string& chip,
             const std::vector<std::string>& wanted, const std::vector<std::uint8_t>& availability);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  // Whether that counter of bytes is evaluated as a percentage of the peak.
  [[nodiscard]] bool is_share(std::size_t counter) const {
    return names_[counter] != c_names_[counter];
  }
  [[nodiscard]] const char** c_names() { return c_names_.data(); }
  [[nodiscard]] const std::vector<std::uint8_t>& configuration() const { return configuration_; }
  [[nodiscard]] std::size_t passes();

  // The counters of one range or sample, valid until the next call.
  std::span<const double> evaluate(std::span<const std::uint8_t> image, std::size_t index);

 private:
  struct Release {
    void operator()(CUpti_Profiler_Host_Object* host) const;
  };

  [[nodiscard]] bool chip_has(const std::string& counter) const;
  void schedule();

  std::unique_ptr<CUpti_Profiler_Host_Object, Release> host_;
  std::vector<std::string> names_;
  std::vector<const char*> c_names_;
  std::vector<std::uint8_t> configuration_;
  std::vector<double> values_;
};

void initialize_profiler();
std::string chip_name(std::size_t device);  // "GH100"

// Why counters cannot be read and what to do about it, in a sentence or two.
std::string explain_refusal(const Error& error);

}  // namespace memroof::cupti
