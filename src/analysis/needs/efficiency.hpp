#pragma once

// Holds what moved against what had to move.

#include <span>

#include "analysis/measure/meters.hpp"
#include "analysis/needs/assignment.hpp"
#include "devices/properties.hpp"

namespace memroof::analysis::needs {

// The needs of some calls, added up.
struct Total {
  Need sum;  // with the origin and the stencil of the call that needs most
  std::uint64_t calls = 0;
  double largest_bytes = 0;  // of one call
  bool uniform = true;       // all calls have that one need

  void add(const Need& need, std::uint64_t times);
  // Each call can find an L2's worth of its input there, and leave as much of its output.
  [[nodiscard]] double cached_bytes(const devices::Hardware& hardware) const {
    return static_cast<double>(calls) * hardware.fact(devices::property::l2_bytes).value_or(0);
  }
};

// The needs of one kernel's selected launches.
class KernelNeeds {
 public:
  // Keeps references to the meters.
  KernelNeeds(const Assignment& assignment, const measure::Meters& meters,
              std::span<const profile::Id> launches);

  // Adds a compute roof for FLOPs that no counter saw.
  [[nodiscard]] Roofline with_compute_roof(Roofline roofline, const MeasuredKernel& kernel,
                                           const measure::Evidence& evidence) const;
  // Adds the efficiency, those FLOPs, and any finding of excess traffic.
  [[nodiscard]] KernelResult with_efficiency(KernelResult kernel,
                                             const measure::Evidence& evidence) const;

 private:
  [[nodiscard]] bool supplies_flops(const MeasuredKernel& kernel) const;

  const measure::Meters* meters_;
  Total total_;                       // of the launches whose bytes are known
  std::vector<profile::Id> covered_;  // those launches
  double helpers_ns_ = 0;
  Total with_flops_;
};

Efficiency site_efficiency(const Assignment& assignment, const measure::Meters& meters,
                           std::span<const profile::Id> launches, const SiteResult& site);
Efficiency step_efficiency(const Assignment& assignment, const measure::Meters& meters,
                           const StepResult& step);

std::vector<Diagnostic> warnings_on(const std::vector<KernelResult>& kernels,
                                    const std::vector<StepResult>& steps);

}  // namespace memroof::analysis::needs
