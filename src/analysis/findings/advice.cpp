#include <algorithm>
#include <map>

#include "analysis/findings/findings.hpp"

namespace memroof::analysis::findings {

void add_advice(Result& result) {
  std::map<std::string_view, std::size_t> positions;
  std::vector<Advice>& all = result.advice;
  for (std::size_t index = 0; index < result.findings.size(); ++index) {
    const RankedFinding& finding = result.findings[index];
    const auto [position, is_new] = positions.try_emplace(finding.text, all.size());
    if (is_new) all.emplace_back();
    Advice& advice = all[position->second];
    advice.findings.push_back(index);
    if (finding.saving_ns) advice.saving_ns = advice.saving_ns.value_or(0) + *finding.saving_ns;
    advice.time_ns +=
        (finding.kernel ? result.kernels[*finding.kernel].time_ns : finding.saving_ns).value_or(0);
  }
  // What explains a main kernel matters more than a saving in a kernel that hardly runs.
  constexpr double least_share_of_time = 0.01;
  double all_ns = 0;
  for (const auto& kernel : result.kernels) all_ns += kernel.time_ns.value_or(0);
  std::ranges::stable_sort(all, std::greater{}, [&](const Advice& advice) {
    return std::pair(advice.time_ns >= least_share_of_time * all_ns, advice.saving_ns);
  });
}

}  // namespace memroof::analysis::findings
