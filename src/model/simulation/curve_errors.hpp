#pragma once

// A simulator's bandwidth and latency against the curves that `memroof bench` measured.

#include "devices/ceilings.hpp"
#include "model/simulation/simulation.hpp"

namespace memroof::model {

struct Deviation {
  double simulated = 0;
  double measured = 0;

  // Positive where the simulator's figure is the larger. Undefined against zero.
  [[nodiscard]] std::optional<double> error_pct() const {
    return measured == 0 ? std::nullopt : std::optional(100 * (simulated / measured - 1));
  }
};

struct PointError {
  std::string name;
  double bytes_per_s = 0;
  double read_share = 0;  // of the measured curve, which is the nearest to the load's
  Deviation latency_ns;
  std::optional<double> shape_error_pct;  // with the offset added to the simulator's latency
};

struct CurveErrors {
  std::string device;
  std::optional<Deviation> unloaded_latency_ns;
  // The caches and the network on the chip, which a DRAM simulator leaves out.
  std::optional<double> latency_offset_ns;
  std::optional<Deviation> saturated_bytes_per_s;
  std::vector<PointError> points;
  std::optional<double> mean_error_pct;  // of the points, without their signs
  std::optional<double> mean_shape_error_pct;
  std::map<std::string, std::string> unknown;  // by JSON key
  std::vector<Diagnostic> warnings;
};

// Each load that was simulated and has a bandwidth, the lightest first.
std::vector<Activity> loads_in(const std::vector<Simulation>& simulations);

// Throws UserError if the two have nothing to compare.
CurveErrors compare(const std::vector<Simulation>& simulations, const devices::Ceilings& ceilings);

}  // namespace memroof::model
