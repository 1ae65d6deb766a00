// The order in which a report gives its findings.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/findings/findings.hpp"
#include "analysis/roofline/roofline.hpp"
#include "support/units.hpp"

namespace memroof::analysis::findings {
namespace {

// By device: the kernel time that the ranking describes.
std::vector<double> ranked_times_ns(const Result& result) {
  std::vector<double> times_ns(result.devices.size());
  for (const KernelResult* size : result.ranking())
    times_ns[size->device] += size->time_ns.value_or(0);
  return times_ns;
}

RankedFinding ranked_finding(const KernelResult& kernel, const Finding& finding) {
  RankedFinding ranked{finding, kernel.id, kernel.device, {kernel.id}};
  std::set<profile::Id> sites;
  for (const KernelResult& size : kernel.sizes) {
    if (size.set_up || std::ranges::count(size.findings, finding.text, &Finding::text) == 0)
      continue;
    ranked.time_ns += size.time_ns.value_or(0);
    sites.insert(size.sites.begin(), size.sites.end());
  }
  ranked.sites.assign(sites.begin(), sites.end());
  return ranked;
}

// A kernel at the HBM roof has no fault that counters show. If it is much of a loop, its user still
// needs to hear what would help.
void add_saturated_kernels(Result& result, const std::vector<double>& ranked_ns) {
  constexpr double least_share = 0.2;
  for (const KernelResult* size : result.ranking()) {
    const auto& hbm = size->traffic[Level::hbm];
    if (size->footprint || size->bound != Bound::hbm || !roofline::is_saturated(*size) ||
        result.main_loop(size->device) == nullptr || !hbm || !hbm->read_bytes ||
        !hbm->write_bytes || size->time_ns < least_share * ranked_ns[size->device] ||
        std::ranges::any_of(
            size->findings, [](const Finding& other) { return other.saving_ns > 0; })) {
      continue;
    }
    const auto calls = static_cast<double>(size->calls);
    std::string evidence = fmt::format("a call reads {} and writes {}",
                                       support::format_bytes(*hbm->read_bytes / calls),
                                       support::format_bytes(*hbm->write_bytes / calls));
    constexpr double largest_telling_ratio = 20;
    if (*hbm->read_bytes < largest_telling_ratio * *hbm->write_bytes)
      evidence +=
          fmt::format(", {:.1f} bytes for each one written", *hbm->read_bytes / *hbm->write_bytes);
    const Finding finding{
        .id = "hbm-bound"_id,
        .text =
            "The kernel runs at the HBM roof, so only fewer bytes will make it much faster. "
            "Compare its bytes with the size of its arrays. If it moves more, it reads them "
            "several times, and --needs shows what that costs.",
        .evidence = evidence,
        .open_question = size->author != Author::library,
        .figures = {{"calls", calls},
                    {"time_ns", size->time_ns},
                    {"read_bytes", hbm->read_bytes},
                    {"write_bytes", hbm->write_bytes}},
        .place = size->place};
    result.kernels[size->id].findings.push_back(finding);
    result.findings.push_back(
        {finding, size->id, size->device, {size->id}, *size->time_ns, size->sites});
  }
}

// Sampling and loops bring dozens of kernels, each with a remark on its intensities. The kernel's
// detail gives that.
bool is_routine(const Result& result, const RankedFinding& finding) {
  if (!finding.id.starts_with("intensity-order") || finding.saving_ns || finding.deferred_saving_ns)
    return false;
  const auto& hbm = result.kernels[*finding.kernel].traffic[Level::hbm];
  return result.main_loop(finding.device) != nullptr ||
         (hbm && hbm->method != Method::counted && !result.filter.names_kernels());
}

// To hear that an operator is slow adds nothing to the advice to fuse it away.
bool is_fused_away(const Result& result, const RankedFinding& finding) {
  if (!finding.kernel || result.kernels[*finding.kernel].author != Author::framework ||
      finding.sites.empty())
    return false;
  const auto time_of = [&](profile::Id site) { return result.sites[site].time_ns.value_or(0); };
  double all_ns = 0;
  double fused_ns = 0;
  for (const profile::Id site : finding.sites) {
    const auto fuses = [&](const RankedFinding& other) {
      return other.id == "fusion"_id && std::ranges::binary_search(other.sites, site);
    };
    all_ns += time_of(site);
    fused_ns += std::ranges::any_of(result.findings, fuses) ? time_of(site) : 0;
  }
  return fused_ns > all_ns / 2;
}

// A footprint names the line of the sparse reads that counters only hint at.
bool is_explained_better(const Result& result, const RankedFinding& finding) {
  if (!finding.kernel || !finding.id.starts_with("intensity-order")) return false;
  const KernelResult& kernel = result.kernels[*finding.kernel];
  return kernel.footprint &&
         std::ranges::count(kernel.findings, "excess-traffic"_id, &Finding::id) > 0;
}

Advice advice_from(const Result& result, std::vector<std::size_t> findings) {
  std::map<profile::Id, Advice> by_device;
  for (const std::size_t index : findings) {
    const RankedFinding& finding = result.findings[index];
    Advice& sums = by_device[finding.device];
    sums.device = finding.device;
    add_if_known(sums.saving_ns, finding.saving_ns);
    add_if_known(sums.deferred_saving_ns, finding.deferred_saving_ns);
    sums.time_ns += finding.time_ns;
  }
  Advice most = std::ranges::max_element(by_device, {}, [](const auto& entry) {
                  return std::tuple(entry.second.saving_ns, entry.second.deferred_saving_ns,
                                    entry.second.time_ns);
                })->second;
  most.findings = std::move(findings);
  return most;
}

void rank_findings(Result& result) {
  for (const KernelResult& kernel : result.kernels) {
    for (const Finding& finding : kernel.findings) {
      result.findings.push_back(ranked_finding(kernel, finding));
    }
  }
  add_saturated_kernels(result, ranked_times_ns(result));
  std::ranges::stable_sort(result.findings, std::greater{}, [](const RankedFinding& finding) {
    return std::tuple(finding.saving_ns, finding.deferred_saving_ns, finding.open_question,
                      finding.time_ns);
  });
}

void add_advice(Result& result) {
  std::map<std::string_view, std::size_t> positions;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < result.findings.size(); ++index) {
    const RankedFinding& finding = result.findings[index];
    if (is_routine(result, finding) || is_fused_away(result, finding) ||
        is_explained_better(result, finding))
      continue;
    const auto [position, is_new] = positions.try_emplace(finding.text, groups.size());
    if (is_new) groups.emplace_back();
    groups[position->second].push_back(index);
  }
  for (auto& group : groups) result.advice.push_back(advice_from(result, std::move(group)));

  std::erase_if(result.advice, [&](const Advice& advice) {
    constexpr double least_share_of_a_step = 0.005;
    const LoopResult* loop = result.main_loop(advice.device);
    return loop != nullptr && advice.time_ns < least_share_of_a_step * loop->time_ns();
  });

  // What explains a main kernel matters more than a saving in a kernel that hardly runs. An open
  // question counts as half of the time that it concerns.
  constexpr double least_share_of_time = 0.01;
  const std::vector<double> ranked_ns = ranked_times_ns(result);
  std::ranges::stable_sort(result.advice, std::greater{}, [&](const Advice& advice) {
    const LoopResult* loop = result.main_loop(advice.device);
    const bool open = result.findings[advice.findings.front()].open_question;
    const auto open_ns = open ? std::optional(advice.time_ns / 2) : std::nullopt;
    const bool deferred = loop != nullptr && loop->host_limited && !advice.saving_ns;
    return std::tuple(advice.time_ns >= least_share_of_time * ranked_ns[advice.device], !deferred,
                      std::max({advice.saving_ns, advice.deferred_saving_ns, open_ns}),
                      advice.time_ns);
  });
}

}  // namespace

Result with_advice(Summary summary, std::vector<RankedFinding> about_the_run) {
  Result result{std::move(summary), std::move(about_the_run)};
  rank_findings(result);
  add_advice(result);
  return result;
}

}  // namespace memroof::analysis::findings
