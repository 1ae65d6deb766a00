#pragma once

// Places a kernel under the machine's roofs, and names what limits it. docs/findings.md gives the
// thresholds and the reasons for them.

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

// These fill in a kernel whose time and traffic are known, and are called in this order.
void add_flops(const measure::Evidence& evidence, KernelResult& kernel);
void add_roofs(const measure::Evidence& evidence, const measure::DeviceMeter& meter,
               KernelResult& kernel);
// The bound, and what reaching the nearest roof would save.
void add_bound(KernelResult& kernel);

// The share of its time that the kernel would lose by reaching its nearest roof.
double slack_of(const KernelResult& kernel);

// Puts the limiting roof first. That is the nearest, but a cache is busy beside any other limit,
// and some modes do not see it: so it must lead HBM and the arithmetic clearly.
void sort_roofs(Roofline& roofline);

// Sets the pipes' shares, and files the reason for each that is unknown.
Pipes pipes_in(const measure::Evidence& evidence, Unknowns& unknown);

// The FLOP rate and the intensities. add_roofs calls it, and so must whoever changes the FLOPs.
void add_intensities(KernelResult& kernel);

// "FP64 vector"
std::string compute_label(std::string_view type, std::string_view pipe);

// For each pipe that the kernel uses, the ceiling for its own mix of data types.
std::vector<Roof> compute_roofs(const measure::Evidence& evidence,
                                const measure::DeviceMeter& meter, double time_ns);

}  // namespace memroof::analysis::roofline
