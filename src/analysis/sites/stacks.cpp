#include "analysis/sites/stacks.hpp"

#include "analysis/sites/branches.hpp"

namespace memroof::analysis::sites {

std::vector<WeightedStack> weighted_stacks(const Analysis& analysis) {
  const summary::Context context(analysis, analysis.options().filter);
  std::vector<WeightedStack> stacks;
  for (const Leaf& leaf : leaves_of(context)) {
    const LaunchTotals totals = analysis.totals(leaf.work);
    const Known<Traffic>& hbm = totals.traffic[Level::hbm];
    stacks.push_back(
        {{}, std::string(leaf.name), totals.time_ns, hbm ? hbm->bytes : hbm.unknown()});
    for (Branch& branch : branches_by_call(context.sites[leaf.site]))
      stacks.back().frames.push_back(std::move(branch.name));
  }
  return stacks;
}

}  // namespace memroof::analysis::sites
