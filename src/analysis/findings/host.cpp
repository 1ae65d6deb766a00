// Findings about the time in which a device waits for the host.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analysis/findings/findings.hpp"
#include "support/units.hpp"

namespace memroof::analysis::findings {
namespace {

using support::format_time;

constexpr const char* launch_gaps_text =
    "The GPU waits between kernels, mostly for the host to launch the next. Capture the sequence "
    "in a CUDA or HIP graph, fuse small kernels, or remove synchronisation between them.";

std::string device_suffix(const Result& result, const DeviceResult& device) {
  return result.devices.size() > 1 ? fmt::format(" on device {}", device.id) : "";
}

std::optional<Finding> gaps_in_span(const Result& result, const DeviceResult& device) {
  constexpr std::uint64_t least_launches = 100;
  constexpr double least_share = 0.15;
  // With a filter on kernels, the gaps hold the other kernels.
  if (result.filter.names_kernels() || device.launches < least_launches) return std::nullopt;
  if (!device.launch_gaps_ns || !device.kernel_ns) return std::nullopt;
  const double gaps_ns = *device.launch_gaps_ns;
  if (gaps_ns < least_share * (gaps_ns + *device.busy_ns)) return std::nullopt;
  return Finding{
      "launch-gaps", launch_gaps_text,
      fmt::format("short gaps add up to {} beside {} of work{}, {} a launch", format_time(gaps_ns),
                  format_time(*device.busy_ns), device_suffix(result, device),
                  format_time(gaps_ns / static_cast<double>(device.launches))),
      gaps_ns};
}

std::vector<Finding> gaps_in_loop(const Result& result, const DeviceResult& device,
                                  const LoopResult& loop) {
  constexpr double least_share = 0.05;
  const auto steps = static_cast<double>(loop.steps);
  const auto evidence = [&](const char* kind, double gaps_ns) {
    return fmt::format("{} gaps take {} of a step of {}{}", kind, format_time(gaps_ns),
                       format_time(loop.period_ns), device_suffix(result, device));
  };
  std::vector<Finding> findings;
  // Between graphs the host is not busy launching, however short the gap.
  const double launching_ns = loop.all_in_graphs ? 0 : loop.short_gaps_ns;
  const double other_ns = loop.short_gaps_ns + loop.long_gaps_ns - launching_ns;
  if (launching_ns >= least_share * loop.period_ns) {
    findings.push_back(
        {"launch-gaps", launch_gaps_text,
         fmt::format("{}, {} a launch", evidence("short", launching_ns),
                     format_time(launching_ns * steps / static_cast<double>(loop.launches))),
         launching_ns * steps});
  }
  if (other_ns >= least_share * loop.period_ns) {
    findings.push_back(
        {"host-gaps",
         "The GPU stands idle while the host does other work, such as loading data, logging or "
         "reading a result. Do that work ahead or on another thread, and wait for the GPU less "
         "often.",
         evidence(loop.all_in_graphs ? "between graphs," : "long", other_ns), other_ns * steps});
  }
  return findings;
}

}  // namespace

void add_host_findings(Result& result) {
  for (KernelResult& kernel : result.kernels) {
    const LoopResult* loop = result.main_loop(kernel.device);
    if (loop == nullptr || !loop->host_limited) continue;
    for (KernelResult& size : kernel.sizes) {
      if (size.saving_ns) size.deferred_saving_ns = std::exchange(size.saving_ns, 0);
      for (Finding& finding : size.findings)
        finding.deferred_saving_ns = std::exchange(finding.saving_ns, std::nullopt);
    }
    sum_up_sizes(kernel);
  }
  for (const DeviceResult& device : result.devices) {
    std::vector<Finding> findings;
    if (const LoopResult* loop = result.main_loop(device.id)) {
      findings = gaps_in_loop(result, device, *loop);
    } else if (auto finding = gaps_in_span(result, device)) {
      findings.push_back(std::move(*finding));
    }
    for (const Finding& finding : findings)
      result.findings.push_back({finding, std::nullopt, device.id, {}, *finding.saving_ns});
  }
}

}  // namespace memroof::analysis::findings
