#include "analysis/findings/findings.hpp"

#include <algorithm>
#include <map>

#include "analysis/findings/rules.hpp"

namespace memroof::analysis::findings {
namespace {

constexpr std::array<Rule, 2> rules_on_traffic{poor_coalescing, inverted_order};
constexpr std::array<Rule, 5> other_rules{bank_conflicts, register_spills, too_few_waves,
                                          normal_order, several_phases};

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

// A kernel that is below its roof is only known to be slow. Where a cause was found for that, the
// general advice gives way to it.
void add_limit(const RuleInput& input, std::vector<Finding>& findings) {
  auto finding = limit(input);
  if (!finding) return;
  const double general_ns = *input.time_to_roof_ns();
  const bool explained = std::ranges::any_of(
      findings, [&](const Finding& cause) { return cause.saving_ns > general_ns / 2; });
  const bool names_a_limit = input.near_a_roof() && input.kernel.bound != Bound::hbm;
  if (!explained || names_a_limit || !input.kernel.bound) findings.push_back(std::move(*finding));
}

bool only_explains(const Finding& finding) {
  return finding.id == "phases" ||
         (finding.id.starts_with("intensity-order") && !finding.saving_ns);
}

// The same advice for several sizes is one finding, with the evidence of the size that gains most.
void merge_into(std::vector<Finding>& all, const Finding& finding) {
  const auto same = std::ranges::find(all, finding.text, &Finding::text);
  if (same == all.end()) {
    all.push_back(finding);
    return;
  }
  add_saving(same->saving_ns, finding.saving_ns);
  add_saving(same->deferred_saving_ns, finding.deferred_saving_ns);
}

// The bound of four fifths of their time.
void take_bound(const std::vector<const KernelResult*>& sizes, KernelResult& kernel) {
  constexpr double least_share = 0.8;
  std::map<std::optional<Bound>, double> times_ns;
  double all_ns = 0;
  for (const KernelResult* size : sizes) {
    times_ns[size->bound] += size->time_ns.value_or(1);
    all_ns += size->time_ns.value_or(1);
  }
  const auto [bound, time_ns] =
      *std::ranges::max_element(times_ns, {}, [](const auto& entry) { return entry.second; });
  kernel.bound = time_ns >= least_share * all_ns ? bound : std::nullopt;
  kernel.unknown.erase("bound");
  if (kernel.bound) return;
  kernel.unknown["bound"] =
      bound ? "its sizes of work have different limits"
            : (*std::ranges::find(sizes, bound, &KernelResult::bound))->unknown.at("bound");
}

}  // namespace

void add_findings(const measure::Evidence& evidence, const devices::Hardware& hardware,
                  KernelResult& kernel) {
  if (kernel.communication || kernel.bound == Bound::migration) return;
  const RuleInput input{kernel, evidence, hardware};
  std::vector<Finding> findings;
  const auto apply = [&](Rule rule, bool would_help) {
    auto finding = rule(input);
    if (finding && (only_explains(*finding) || (would_help && kernel.author == Author::user)))
      findings.push_back(std::move(*finding));
  };
  for (const Rule rule : rules_on_traffic) apply(rule, !input.limited_by_instructions());
  for (const Rule rule : other_rules) apply(rule, true);
  add_limit(input, findings);
  kernel.roofline.order_note = order_note(input);
  for (auto& finding : findings) {
    if (hardware.vendor == "nvidia") {
      put_in_nvidia_words(finding.text);
      put_in_nvidia_words(finding.evidence);
    }
    add_finding(std::move(finding), kernel);
  }
}

void add_finding(Finding finding, KernelResult& kernel) {
  if (!kernel.bound) finding.saving_ns.reset();
  kernel.saving_ns = std::max(kernel.saving_ns, finding.saving_ns);
  if (kernel.saving_ns) kernel.unknown.erase("saving_ns");
  kernel.findings.push_back(std::move(finding));
  std::ranges::stable_sort(kernel.findings, std::greater{}, &Finding::saving_ns);
}

void discount_overlap(KernelResult& size) {
  if (size.saving_ns) *size.saving_ns *= size.company.alone;
  for (Finding& finding : size.findings) {
    if (finding.saving_ns) *finding.saving_ns *= size.company.alone;
  }
}

void sum_up_sizes(KernelResult& kernel) {
  std::vector<const KernelResult*> sizes;
  const bool only_set_up = std::ranges::all_of(kernel.sizes, &KernelResult::set_up);
  for (const KernelResult& size : kernel.sizes) {
    if (only_set_up || !size.set_up) sizes.push_back(&size);
  }
  take_bound(sizes, kernel);
  kernel.saving_ns = kernel.deferred_saving_ns = std::nullopt;
  kernel.findings.clear();
  kernel.unknown.erase("saving_ns");
  if (only_set_up) {
    kernel.unknown["saving_ns"] = "it runs only outside the main loop; --whole-run includes it";
    return;
  }
  std::ranges::stable_sort(sizes, std::greater{}, [](const KernelResult* size) {
    return std::max(size->saving_ns, size->deferred_saving_ns);
  });
  for (const KernelResult* size : sizes) {
    add_saving(kernel.saving_ns, size->saving_ns);
    add_saving(kernel.deferred_saving_ns, size->deferred_saving_ns);
    for (const Finding& finding : size->findings) merge_into(kernel.findings, finding);
  }
  if (!kernel.saving_ns) kernel.unknown["saving_ns"] = sizes.front()->unknown.at("saving_ns");
  std::ranges::stable_sort(kernel.findings, std::greater{}, &Finding::saving_ns);
}

}  // namespace memroof::analysis::findings
