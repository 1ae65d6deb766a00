#include "analysis/sites/branches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/sites/places.hpp"

namespace memroof::analysis::sites {
namespace {

constexpr const char* unknown_branch = "(unknown)";

// The part may be the line itself, or the start of XLA's name for the operator.
std::vector<Branch> with_line_and_operator(std::vector<Branch> branches, const SiteFacts& site) {
  if (const auto line = std::ranges::find_if_not(site.stack, is_framework);
      line != site.stack.end()) {
    if (branches.back().name == site.place.line) branches.pop_back();
    branches.push_back({site.place.line, &*line});
  }
  if (!site.operator_name.empty()) branches.push_back({site.operator_name});
  return branches;
}

}  // namespace

std::vector<Branch> branches_by_call(const SiteFacts& site) {
  std::vector<Branch> branches;
  if (site.phase == profile::Phase::backward) branches.push_back({"(backward)"});
  for (std::size_t depth = site.stack.size(); depth > 0; --depth) {
    const auto* frame = &site.stack[depth - 1];
    if (is_framework(*frame)) continue;
    branches.push_back({frame->line > 0 ? fmt::format("{} ({})", frame->function, line_of(*frame))
                                        : line_of(*frame),
                        frame});
  }
  if (branches.empty()) branches.push_back({unknown_branch});
  if (site.phase == profile::Phase::optimiser) branches.push_back({site.module_class});
  if (!site.operator_name.empty()) branches.push_back({site.operator_name});
  return branches;
}

std::vector<Branch> branches_by_part(const SiteFacts& site) {
  return with_line_and_operator({{site.place.part.empty() ? unknown_branch : site.place.part}},
                                site);
}

std::vector<Branch> branches_by_module(const SiteFacts& site) {
  std::vector<Branch> branches;
  for (std::string& name : folded_modules(site)) branches.push_back({std::move(name)});
  if (branches.empty()) branches.push_back({site.stack.empty() ? unknown_branch : "(no module)"});
  return with_line_and_operator(std::move(branches), site);
}

std::vector<Leaf> leaves_of(const summary::Context& context) {
  using profile::Id;
  const profile::Profile& profile = context.profile;
  const scope::Selection& chosen = context.focus.work;
  std::map<std::tuple<Id, Id, std::string_view>, scope::WorkSet> groups;
  for (auto& [key, launches] : context.analysis.group_by(chosen, [&](Id row) {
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
  std::vector<Leaf> leaves;
  leaves.reserve(groups.size());
  for (auto& [key, work] : groups)
    leaves.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), std::move(work)});
  return leaves;
}

}  // namespace memroof::analysis::sites
