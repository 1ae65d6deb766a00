// Findings about the time in which a device waits for the host.

#include <fmt/format.h>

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

std::string device_suffix(const Summary& summary, const DeviceResult& device) {
  return summary.devices.size() > 1 ? fmt::format(" on device {}", device.id) : "";
}

std::optional<Finding> gaps_in_span(const Summary& summary, const DeviceResult& device) {
  constexpr std::uint64_t least_launches = 100;
  constexpr double least_share = 0.15;
  // With a filter on kernels, the gaps hold the other kernels.
  if (summary.filter.names_kernels() || device.launches < least_launches) return std::nullopt;
  if (!device.launch_gaps_ns || !device.kernel_ns) return std::nullopt;
  const double gaps_ns = *device.launch_gaps_ns;
  if (gaps_ns < least_share * (gaps_ns + *device.busy_ns)) return std::nullopt;
  return Finding{
      .id = "launch-gaps"_id,
      .text = launch_gaps_text,
      .evidence = fmt::format("short gaps add up to {} beside {} of work{}, {} a launch",
                              format_time(gaps_ns), format_time(*device.busy_ns),
                              device_suffix(summary, device),
                              format_time(gaps_ns / static_cast<double>(device.launches))),
      .saving_ns = gaps_ns,
      .figures = {
          {"gaps_ns", gaps_ns}, {"busy_ns", device.busy_ns}, {"launches", device.launches}}};
}

std::vector<Finding> gaps_in_loop(const Summary& summary, const DeviceResult& device,
                                  const LoopResult& loop) {
  constexpr double least_share = 0.05;
  const auto steps = static_cast<double>(loop.steps);
  const auto evidence = [&](const char* kind, double gaps_ns) {
    return fmt::format("{} gaps take {} of a step of {}{}", kind, format_time(gaps_ns),
                       format_time(loop.period_ns), device_suffix(summary, device));
  };
  const auto figures = [&](double gaps_ns) -> Figures {
    return {{"gaps_per_step_ns", gaps_ns}, {"period_ns", loop.period_ns}};
  };
  std::vector<Finding> findings;
  // Between graphs the host is not busy launching, however short the gap.
  const double launching_ns = loop.all_in_graphs ? 0 : loop.short_gaps_ns;
  const double other_ns = loop.short_gaps_ns + loop.long_gaps_ns - launching_ns;
  if (launching_ns >= least_share * loop.period_ns) {
    findings.push_back({.id = "launch-gaps"_id,
                        .text = launch_gaps_text,
                        .evidence = fmt::format(
                            "{}, {} a launch", evidence("short", launching_ns),
                            format_time(launching_ns * steps / static_cast<double>(loop.launches))),
                        .saving_ns = launching_ns * steps,
                        .figures = figures(launching_ns)});
  }
  if (other_ns >= least_share * loop.period_ns) {
    findings.push_back(
        {.id = "host-gaps"_id,
         .text =
             "The GPU stands idle while the host does other work, such as loading data, logging or "
             "reading a result. Do that work ahead or on another thread, and wait for the GPU less "
             "often.",
         .evidence = evidence(loop.all_in_graphs ? "between graphs," : "long", other_ns),
         .saving_ns = other_ns * steps,
         .figures = figures(other_ns)});
  }
  return findings;
}

}  // namespace

Summary with_host_limit(Summary summary) {
  for (KernelResult& kernel : summary.kernels) {
    const LoopResult* loop = summary.main_loop(kernel.device);
    if (loop == nullptr || !loop->host_limited) continue;
    for (KernelResult& size : kernel.sizes) {
      if (size.saving_ns) size.deferred_saving_ns = std::exchange(size.saving_ns, 0);
      for (Finding& finding : size.findings)
        finding.deferred_saving_ns = std::exchange(finding.saving_ns, std::nullopt);
    }
    sum_up_sizes(kernel);
  }
  return summary;
}

std::vector<RankedFinding> host_findings(const Summary& summary) {
  std::vector<RankedFinding> ranked;
  for (const DeviceResult& device : summary.devices) {
    std::vector<Finding> findings;
    if (const LoopResult* loop = summary.main_loop(device.id)) {
      findings = gaps_in_loop(summary, device, *loop);
    } else if (auto finding = gaps_in_span(summary, device)) {
      findings.push_back(std::move(*finding));
    }
    for (const Finding& finding : findings)
      ranked.push_back({finding, std::nullopt, device.id, {}, *finding.saving_ns});
  }
  return ranked;
}

}  // namespace memroof::analysis::findings
