#pragma once

#include <cstddef>
#include <optional>

#include "analysis/measure/measurement.hpp"

namespace memroof::analysis::measure {

// The HBM totals of work of any kernels.
struct MixedTraffic {
  Known<Traffic> hbm;
  // Set if some of the work was never measured, and so is left out: the time of the rest.
  std::optional<double> partial_ns;
};

// Adds up the traffic of disjoint parts of some work.
class TrafficSum {
 public:
  void add(MixedTraffic part, std::size_t launches, double time_ns);
  [[nodiscard]] MixedTraffic total() const;

 private:
  Known<Traffic> sum_;
  double launches_ = 0;
  double covered_launches_ = 0;
  double included_ns_ = 0;
  bool partial_ = false;
};

}  // namespace memroof::analysis::measure
