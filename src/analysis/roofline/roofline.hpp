#pragma once

// Places a kernel under the machine's roofs, and names what limits it. docs/reference/findings.md
// gives the thresholds and the reasons for them.

#include "analysis/kernel_result.hpp"
#include "analysis/measure/device_meter.hpp"

namespace memroof::analysis::roofline {

// From this nearness, a roof is what limits the kernel; from the next, there is little left to
// gain.
inline constexpr double limiting_nearness = 0.5;
inline constexpr double saturated_nearness = 0.88;
// Where HBM or the arithmetic was not measured, only a roof this near rules out a nearer one.
inline constexpr double telling_nearness = 0.75;
// What a call costs however little it does: starting, filling the memory pipeline and draining it.
inline constexpr double least_call_ns = 2'000;

Flops flops_in(const measure::Evidence& evidence);
Pipes pipes_in(const measure::Evidence& evidence);

// The roofs, with the FLOP rate and the intensities.
Roofline roofline_of(const MeasuredKernel& kernel, const measure::Evidence& evidence,
                     const measure::DeviceMeter& meter);
// The same roofs, with the FLOP rate and the intensities of this kernel.
Roofline with_intensities(Roofline roofline, const MeasuredKernel& kernel);

// Names the kernel's bound, and says what reaching its nearest roof would save.
KernelResult with_bound(MeasuredKernel measured, Roofline roofline, std::vector<Phase> phases = {});

// The share of its time that the kernel would lose by reaching its nearest roof.
double slack_of(const KernelResult& kernel);
inline bool is_saturated(const KernelResult& kernel) {
  return slack_of(kernel) <= 1 - saturated_nearness;
}

// Puts the limiting roof first. That is the nearest, but a cache is busy beside any other limit,
// and some modes do not see it: so it must lead HBM and the arithmetic clearly.
void sort_roofs(Roofline& roofline);

// "FP64 vector"
std::string compute_label(std::string_view type, std::string_view pipe);

// For each pipe that the kernel uses, the ceiling for its own mix of data types.
std::vector<Roof> compute_roofs(const measure::Evidence& evidence,
                                const measure::DeviceMeter& meter, double time_ns);

}  // namespace memroof::analysis::roofline
