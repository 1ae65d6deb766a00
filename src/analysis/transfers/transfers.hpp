#pragma once

// The figures and findings of one device's transfers.

#include <span>
#include <vector>

#include "analysis/measure/meters.hpp"
#include "analysis/result.hpp"
#include "analysis/scope/issued_work.hpp"
#include "analysis/transfers/overlap.hpp"
#include "profile/correlation_index.hpp"

namespace memroof::analysis::transfers {

struct DeviceTransfers {
  const profile::Profile& profile;
  const measure::Meters& meters;
  const scope::IssuedWork& issued;
  const profile::CorrelationIndex<profile::QueueTimes>& queue_times;
  const measure::DeviceMeter& meter;
  std::span<const profile::Id> rows;  // the selected ones
  KernelCover kernels;
};

// One for each kind, direction, host memory and process. Maps that move nothing stand apart.
std::vector<TransferResult> totals_of(const DeviceTransfers& device);

// The time that the transfers lie in: a device's main loop, or its span.
struct Setting {
  std::optional<double> window_ns;
  std::optional<double> busy_ns;
  std::optional<double> kernel_ns;
};

// `totals` must include those of this device.
std::vector<Finding> findings_of(const DeviceTransfers& device, const Setting& summary,
                                 std::span<const TransferResult> totals);

}  // namespace memroof::analysis::transfers
