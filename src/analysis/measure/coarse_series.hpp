#pragma once

#include <array>
#include <map>
#include <string_view>

#include "analysis/measure/measurement.hpp"
#include "analysis/scope/work_set.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis::measure {

// A device's HBM bytes from NVML's GPM. A sample spans thousands of launches, so nothing is split:
// work gets its traffic from the samples that it has to itself.
class CoarseSeries {
 public:
  static constexpr std::string_view no_kernel_figures =
      "NVML's GPM stood in for the counters, and its 100 ms samples cannot be split among kernels";

  static bool can_read(const profile::SampleSeries& series);

  // Keeps references to the first two.
  CoarseSeries(const profile::Profile& profile, const profile::SampleSeries& series,
               scope::WorkView on_device);

  [[nodiscard]] Known<Traffic> of_work(scope::WorkView work) const;
  // All the samples, whoever caused their traffic.
  [[nodiscard]] Known<Traffic> in_whole() const;
  // In the samples that hold no traced work.
  [[nodiscard]] double untraced_bytes() const;

 private:
  // How long work ran in a sample: if the sample is on time, and if it is as late as it can be.
  using Load = std::array<double, 2>;
  struct Loads {
    std::map<std::size_t, Load> by_sample;
    double total_ns = 0;
  };
  struct Fit;

  [[nodiscard]] Loads loads_of(scope::WorkView work) const;
  [[nodiscard]] Fit fit(const Loads& own, bool leave_out_edges) const;

  const profile::Profile* profile_;
  const profile::SampleSeries* series_;
  Loads all_work_;
};

}  // namespace memroof::analysis::measure
