#include "analysis/findings/findings.hpp"

#include <algorithm>
#include <map>

#include "analysis/findings/rules.hpp"

namespace memroof::analysis::findings {
namespace {

constexpr std::array<Rule, 2> rules_on_traffic{poor_coalescing, inverted_order};
constexpr std::array<Rule, 5> other_rules{bank_conflicts, register_spills, too_few_waves,
                                          normal_order, several_phases};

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
  return finding.id == "phases"_id ||
         (finding.id.starts_with("intensity-order") && !finding.saving_ns);
}

// The same advice for several sizes is one finding, with the evidence of the size that gains most.
void merge_into(std::vector<Finding>& all, const Finding& finding) {
  const auto same = std::ranges::find(all, finding.text, &Finding::text);
  if (same == all.end()) {
    all.push_back(finding);
    return;
  }
  add_if_known(same->saving_ns, finding.saving_ns);
  add_if_known(same->saved_bytes, finding.saved_bytes);
  add_if_known(same->deferred_saving_ns, finding.deferred_saving_ns);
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
  kernel.bound =
      bound && time_ns < least_share * all_ns
          ? Unknown("its sizes of work have different limits")
          : (*std::ranges::find_if(
                 sizes, [&, most = bound](const auto* size) { return size->bound == most; }))
                ->bound;
}

// It stands beside the needed bytes, so it is about the sizes that have them, if any does.
Known<double> saturation_of_sizes(const KernelResult& kernel) {
  Known<double> time_ns = 0.0;
  Known<double> at_roof_ns = 0.0;
  for (const KernelResult& size : kernel.sizes) {
    if (kernel.efficiency.calls > 0 && size.efficiency.calls == 0) continue;
    if (!size.efficiency.speedup_from_saturation && size.time_ns < 0.05 * kernel.time_ns) continue;
    time_ns = time_ns + size.time_ns;
    at_roof_ns = at_roof_ns + size.time_ns / size.efficiency.speedup_from_saturation;
  }
  return at_roof_ns == 0.0 ? Known<double>(Unknown("its calls take too little time to tell"))
                           : time_ns / at_roof_ns;
}

}  // namespace

KernelResult with_findings(KernelResult kernel, const measure::Evidence& evidence,
                           const devices::Hardware& hardware) {
  if (kernel.communication || kernel.bound == Bound::migration) return kernel;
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
  for (Finding& finding : findings) {
    if (finding.figures.empty()) finding.figures = input.figures();
    add_finding(std::move(finding), kernel);
  }
  return kernel;
}

void add_finding(Finding finding, KernelResult& kernel) {
  if (!kernel.bound) finding.saving_ns.reset();
  if (kernel.saving_ns < finding.saving_ns) kernel.saving_ns = *finding.saving_ns;
  kernel.findings.push_back(std::move(finding));
  std::ranges::stable_sort(kernel.findings, std::greater{}, &Finding::saving_ns);
}

KernelResult without_overlap(KernelResult size) {
  if (size.saving_ns) *size.saving_ns *= size.company.alone;
  for (Finding& finding : size.findings) {
    if (finding.saving_ns) *finding.saving_ns *= size.company.alone;
  }
  return size;
}

void sum_up_sizes(KernelResult& kernel) {
  std::vector<const KernelResult*> sizes;
  const bool only_set_up = std::ranges::all_of(kernel.sizes, &KernelResult::set_up);
  for (const KernelResult& size : kernel.sizes) {
    if (only_set_up || !size.set_up) sizes.push_back(&size);
  }
  take_bound(sizes, kernel);
  if (kernel.sizes.size() > 1)
    kernel.efficiency.speedup_from_saturation = saturation_of_sizes(kernel);
  kernel.deferred_saving_ns.reset();
  kernel.findings.clear();
  if (only_set_up) {
    kernel.saving_ns = Unknown("it runs only outside the main loop; --whole-run includes it");
    return;
  }
  std::ranges::stable_sort(sizes, std::greater{}, [](const KernelResult* size) {
    return std::max<std::optional<double>>(size->saving_ns, size->deferred_saving_ns);
  });
  kernel.saving_ns = sizes.front()->saving_ns.unknown();
  for (const KernelResult* size : sizes) {
    add_if_known(kernel.saving_ns, size->saving_ns);
    add_if_known(kernel.deferred_saving_ns, size->deferred_saving_ns);
    for (const Finding& finding : size->findings) merge_into(kernel.findings, finding);
  }
  std::ranges::stable_sort(kernel.findings, std::greater{}, &Finding::saving_ns);
}

}  // namespace memroof::analysis::findings
