#pragma once

// Counters to named quantities.
//
//   const Catalog catalog = Catalog::load();
//   const devices::Hardware hardware = identify(catalog, profile, device, overrides);
//   const Evaluator evaluator(catalog, hardware, profile);    // once for each device
//   const Reading read = evaluator.over(launches).get(id::hbm_read_bytes);

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "devices/hardware.hpp"
#include "metrics/catalog.hpp"
#include "metrics/readings.hpp"
#include "profile/profile.hpp"

namespace memroof::metrics {

class CounterRows;
struct Machine;

// The definitions that apply to a device of a profile. Without an architecture, the counters may
// still point to a family that shares formulas.
std::shared_ptr<const Chip> chip_of(const Catalog& catalog, const devices::Hardware& hardware,
                                    const profile::Profile& profile);

// Evaluators that share a catalog belong to one thread.
class Evaluator {
 public:
  Evaluator(const Catalog& catalog, const devices::Hardware& hardware);
  // `profile` must outlive the evaluator. `other`, one for another of its devices, lends its index
  // of the counter tables if the chip is the same.
  Evaluator(const Catalog& catalog, const devices::Hardware& hardware,
            const profile::Profile& profile, const Evaluator* other = nullptr);

  // From the profile's counter tables: ratios of sums, each inside one pass where a pass holds all
  // its counters. Totals are scaled to all of `launches`, for each kernel, shape and size
  // apart. One with no counted launch in the profile is left out, and lowers the coverage.
  [[nodiscard]] Readings over(std::span<const profile::Id> launches) const;
  // Whether any launch of this one's kernel was counted.
  [[nodiscard]] bool has_counts_of_kernel(profile::Id launch) const;

  // From counter totals under the vendor's names, such as those attributed from samples.
  [[nodiscard]] Readings over(const std::map<std::string, double>& totals,
                              std::optional<double> time_ns) const;

  // The theoretical peak: per second for a total of bytes or operations, else in the metric's unit.
  [[nodiscard]] std::optional<devices::Peak> peak(std::string_view id) const;

 private:
  std::shared_ptr<const Machine> machine_;
  std::shared_ptr<const CounterRows> rows_;
};

}  // namespace memroof::metrics
