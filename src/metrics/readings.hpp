#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devices/hardware.hpp"
#include "vocabulary/diagnostic.hpp"

namespace memroof::metrics {

// How a value stands to the truth.
enum class Exactness : std::uint8_t { exact, lower, upper, estimate };

struct Reading {
  std::optional<double> value;  // a total is scaled to all the launches asked about
  // Without a value: why, as a clause that names the missing counters and the command that
  // collects them.
  std::string unknown;
  std::vector<std::string> missing_counters;
  bool chip_cannot_count = false;

  // The launches' own time or, if they have none, their time in the pass that counted this.
  std::optional<double> time_ns;
  double coverage_pct = 0;  // the share of the launches that was counted
  Exactness bound = Exactness::exact;
  bool mixed_passes = false;             // its counters come from different runs of the kernel
  std::vector<std::string> caveats;      // sentences that apply to this value
  std::vector<std::string> corrections;  // where it departs from the vendor's tool

  [[nodiscard]] std::optional<double> per_second() const {
    if (!value || !time_ns) return std::nullopt;
    return *value / *time_ns * 1e9;
  }
};

// Counters that cannot be right.
struct Chip;
class Calculation;

// The metrics of one set of launches, each worked out when first asked for. Cheap to copy.
class Readings {
 public:
  explicit Readings(std::shared_ptr<Calculation> calculation);

  // False if no counter that any metric uses was read for these launches.
  [[nodiscard]] bool counted() const;

  // The share of the launches' time that the totals leave out, since no like launch was counted.
  [[nodiscard]] double left_out_pct() const;

  // Ids are in metrics/ids.hpp. One that this chip does not define is unknown.
  [[nodiscard]] Reading get(std::string_view id) const;
  [[nodiscard]] std::optional<double> value(std::string_view id) const;  // quicker than get

  // As Evaluator::peak, but also for peaks that the counters themselves give.
  [[nodiscard]] std::optional<devices::Peak> peak(std::string_view id) const;

  [[nodiscard]] const std::vector<Diagnostic>& problems() const;

  [[nodiscard]] const Chip& chip() const;
  [[nodiscard]] const devices::Hardware& hardware() const;

 private:
  std::shared_ptr<Calculation> calculation_;
};

}  // namespace memroof::metrics
