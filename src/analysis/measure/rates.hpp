#pragma once

#include <optional>

#include "analysis/kernel_result.hpp"
#include "analysis/measure/device_meter.hpp"
#include "analysis/measure/measurement.hpp"

namespace memroof::analysis::measure {

// What a level's rate is held against.
struct Limits {
  Known<devices::Peak> peak;
  std::optional<double> ceiling;
  bool hidden_cache = false;  // a cache that no counter sees may have served the bytes
};

// `calls` launches moved the traffic: HBM's ceiling depends on the size of one, and on its share of
// reads. Without calls, it is the ceiling of a long stream. Only HBM's peak is filled in: the
// others depend on the kernel's clock.
Limits limits_of(const DeviceMeter& meter, Level level, const Known<Traffic>& measure,
                 std::optional<double> calls = std::nullopt);

// Adds the rate and its shares, the reason for any that is unknown, and the cause of any over 100%.
Known<Traffic> with_rates(Known<Traffic> measure, std::optional<double> time_ns,
                          const Limits& limits);

// The traffic at every level, with rates.
Levels traffic_of(const DeviceMeter& meter, const Measurement& measurement,
                  std::optional<double> calls, std::optional<double> time_ns);

// with_rates for the HBM traffic of a device, a step or a transfer.
Known<Traffic> with_hbm_rates(const Known<Traffic>& measure, std::optional<double> time_ns,
                              const DeviceMeter& meter);

}  // namespace memroof::analysis::measure
