#pragma once

// This folder gives the time and the traffic of any work, from counters or from samples.

#include <map>
#include <span>
#include <vector>

#include "analysis/measure/device_meter.hpp"
#include "analysis/measure/launch_times.hpp"
#include "analysis/measure/traffic_sum.hpp"
#include "analysis/scope/work_set.hpp"

namespace memroof::analysis::measure {

// Everything needed to measure a profile's work. It is built from the whole profile, so that a
// launch's numbers do not depend on what else is selected.
class Meters {
 public:
  // Keeps a reference to the profile.
  Meters(const profile::Profile& profile, const Options& options, const metrics::Catalog& catalog);

  [[nodiscard]] const profile::Profile& profile() const { return *profile_; }
  [[nodiscard]] const DeviceMeter& device(profile::Id id) const { return devices_.at(id); }

  [[nodiscard]] Known<double> time_ns(std::span<const profile::Id> launches) const {
    return {times_.total_ns(launches), no_times};
  }
  // A row of a summary counts as all its launches.
  [[nodiscard]] std::uint64_t calls(std::span<const profile::Id> launches) const;
  // The durations added up, whether or not they overlap.
  [[nodiscard]] Known<double> time_ns(scope::WorkView work) const;

  // For work on one device. Counted launches stand for the others of their kernel, shape and size.
  [[nodiscard]] MixedTraffic hbm(profile::Id device, scope::WorkView work) const;

 private:
  [[nodiscard]] MixedTraffic counted_hbm(const DeviceMeter& meter,
                                         std::span<const profile::Id> launches) const;
  static MixedTraffic counted_shape_hbm(const DeviceMeter& meter,
                                        std::span<const profile::Id> launches);

  const profile::Profile* profile_;
  std::vector<DeviceMeter> devices_;
  LaunchTimes times_;
  std::map<profile::Id, std::uint64_t> batches_;
};

}  // namespace memroof::analysis::measure
