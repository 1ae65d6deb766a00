#include "analysis/findings/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/rules.hpp"
#include "support/units.hpp"

namespace memroof::analysis::findings {
namespace {

constexpr std::array<Rule, 6> rules{poor_coalescing, inverted_order, bank_conflicts,
                                    register_spills, too_few_waves,  normal_order};

// The rules speak AMD's language.
void put_in_nvidia_words(std::string& text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> words{
      {{"LDS", "shared memory"},
       {"wave", "warp"},
       {"CUs", "SMs"},
       {"scratch memory", "local memory"},
       {"scratch", "local memory"}}};
  for (const auto& [amd, nvidia] : words) {
    for (auto at = text.find(amd); at != std::string::npos; at = text.find(amd, at)) {
      text.replace(at, amd.size(), nvidia);
    }
  }
}

// A kernel far from every roof is only known to be slow. Where a cause was found for that, the
// general finding keeps just the saving that the cause leaves over.
void add_limit(const Case& found, std::vector<Finding>& findings) {
  constexpr double least_share_left = 0.1;
  auto finding = limit(found);
  if (!finding) return;
  if (finding->saving_ns && !found.near_a_roof()) {
    double explained_ns = 0;
    for (const auto& cause : findings)
      explained_ns = std::max(explained_ns, cause.saving_ns.value_or(0));
    if (*finding->saving_ns - explained_ns < least_share_left * *finding->saving_ns) return;
    *finding->saving_ns -= explained_ns;
  }
  findings.push_back(std::move(*finding));
}

std::optional<Finding> launch_gaps(const Result& result, const DeviceResult& device) {
  constexpr std::uint64_t least_launches = 100;
  constexpr double least_share = 0.15;
  // With a filter on kernels, the gaps hold the other kernels.
  if (result.filter.names_kernels() || device.launches < least_launches) return std::nullopt;
  if (!device.launch_gaps_ns || !device.kernel_ns) return std::nullopt;
  const double gaps_ns = *device.launch_gaps_ns;
  if (gaps_ns < least_share * (gaps_ns + *device.busy_ns)) return std::nullopt;
  return Finding{
      "launch-gaps",
      "The GPU waits between kernels, mostly for the host to launch the next. Capture the sequence "
      "in a CUDA or HIP graph, fuse small kernels, or remove synchronisation between them.",
      fmt::format("short gaps add up to {} beside {} of work{}, {} a launch",
                  support::format_time(gaps_ns), support::format_time(*device.busy_ns),
                  result.devices.size() > 1 ? fmt::format(" on device {}", device.id) : "",
                  support::format_time(gaps_ns / static_cast<double>(device.launches))),
      gaps_ns};
}

}  // namespace

void add_findings(const measure::Evidence& evidence, const devices::Hardware& hardware,
                  KernelResult& kernel) {
  if (kernel.communication) return;
  const Case found{kernel, evidence, hardware};
  std::vector<Finding> findings;
  for (const Rule rule : rules) {
    if (auto finding = rule(found)) findings.push_back(std::move(*finding));
  }
  add_limit(found, findings);
  kernel.roofline.order_note = order_note(found);
  for (auto& finding : findings) {
    if (hardware.vendor == "nvidia") {
      put_in_nvidia_words(finding.text);
      put_in_nvidia_words(finding.evidence);
    }
    add_finding(std::move(finding), kernel);
  }
}

void add_finding(Finding finding, KernelResult& kernel) {
  if (kernel.saving_ns) kernel.saving_ns = std::max(kernel.saving_ns, finding.saving_ns);
  kernel.findings.push_back(std::move(finding));
  std::ranges::stable_sort(kernel.findings, std::greater{}, &Finding::saving_ns);
}

void rank_findings(Result& result) {
  for (const auto& device : result.devices) {
    if (const auto finding = launch_gaps(result, device)) result.findings.push_back({*finding});
  }
  for (const auto& kernel : result.kernels) {
    for (const auto& finding : kernel.findings) result.findings.push_back({finding, kernel.id});
  }
  std::ranges::stable_sort(result.findings, std::greater{}, &Finding::saving_ns);
}

}  // namespace memroof::analysis::findings
