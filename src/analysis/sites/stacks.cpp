#include "analysis/sites/stacks.hpp"

#include <fmt/format.h>

#include <map>

#include "analysis/sites/places.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::sites {
namespace {

std::vector<std::string> frames_of(const SiteFacts& site) {
  std::vector<std::string> frames;
  if (site.phase == profile::Phase::backward) frames.emplace_back("(backward)");
  for (std::size_t depth = site.stack.size(); depth > 0; --depth) {
    const auto* frame = &site.stack[depth - 1];
    if (is_framework(*frame)) continue;
    frames.push_back(frame->line > 0 ? fmt::format("{} ({})", frame->function, line_of(*frame))
                                     : line_of(*frame));
  }
  if (frames.empty()) frames.emplace_back("(unknown)");
  if (site.phase == profile::Phase::optimiser) frames.push_back(site.module_class);
  if (!site.operator_name.empty()) frames.push_back(site.operator_name);
  return frames;
}

}  // namespace

std::vector<WeightedStack> weighted_stacks(const Analysis& analysis) {
  using profile::Id;
  const summary::Context context(analysis, analysis.options().filter);
  const profile::Profile& profile = context.profile;
  const scope::Selection& chosen = context.focus.work;
  std::map<std::tuple<Id, Id, std::string_view>, scope::WorkSet> groups;
  for (auto& [key, launches] : analysis.group_by(chosen, [&](Id row) {
         const profile::Launch& launch = profile.launches[row];
         return std::array<Id, 3>{context.sites.of_launch(row), launch.device, launch.kernel};
       })) {
    auto& rows = groups[{key[0], key[1], profile.kernels[key[2]].name}].launches;
    rows.insert(rows.end(), launches.begin(), launches.end());
    std::ranges::sort(rows);
  }
  for (Id row = 0; row < chosen.transfers.size(); ++row) {
    const profile::Transfer& transfer = profile.transfers[row];
    if (!chosen.transfers[row] || transfer.is_paging()) continue;
    groups[{context.sites.of_transfer(row), transfer.device, word_of(transfer.kind)}]
        .transfers.push_back(row);
  }
  std::vector<WeightedStack> stacks;
  for (const auto& [key, work] : groups) {
    const LaunchTotals totals = analysis.totals(work);
    const Known<Traffic>& hbm = totals.traffic[Level::hbm];
    stacks.push_back({frames_of(context.sites[std::get<0>(key)]), std::string(std::get<2>(key)),
                      totals.time_ns, hbm ? hbm->bytes : hbm.unknown()});
  }
  return stacks;
}

}  // namespace memroof::analysis::sites
