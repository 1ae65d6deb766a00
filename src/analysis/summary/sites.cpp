#include "analysis/summary/sites.hpp"

#include <algorithm>
#include <set>

#include "analysis/kernel_index.hpp"
#include "analysis/needs/efficiency.hpp"
#include "analysis/sites/places.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;
using SiteOnDevice = std::pair<Id, Id>;
using ModulePath = std::vector<std::string>;

std::map<SiteOnDevice, scope::WorkSet> work_by_site(const Context& context,
                                                    const scope::Selection& chosen) {
  std::map<SiteOnDevice, scope::WorkSet> work;
  for (auto& [key, launches] : context.analysis.group_by(chosen, [&](Id row) {
         return SiteOnDevice(context.sites.of_launch(row), context.profile.launches[row].device);
       })) {
    work[key].launches = std::move(launches);
  }
  for (Id row = 0; row < chosen.transfers.size(); ++row) {
    const profile::Transfer& transfer = context.profile.transfers[row];
    if (chosen.transfers[row] && !transfer.is_paging())
      work[{context.sites.of_transfer(row), transfer.device}].transfers.push_back(row);
  }
  return work;
}

std::vector<SiteResult> site_results(const Context& context,
                                     const std::vector<KernelResult>& kernels,
                                     std::map<SiteOnDevice, Id>& ids) {
  KernelIndex kernel_index(context.profile, kernels);
  std::vector<std::pair<SiteResult, SiteOnDevice>> all;
  for (const auto& [key, work] : work_by_site(context, context.work)) {
    SiteResult site{context.analysis.totals({work.launches})};
    if (work.launches.empty()) site.time_ns = 0;
    site.index_id = key.first;
    site.device = key.second;
    site.facts = context.sites[key.first];
    std::set<Id> own_kernels;
    for (const Id row : work.launches)
      own_kernels.insert(kernel_index.of(context.profile.launches[row]));
    site.kernels.assign(own_kernels.begin(), own_kernels.end());
    site.efficiency = needs::site_efficiency(context.needs, context.meters, work.launches, site);
    site.transfers = work.transfers.size();
    site.transfer_ns =
        work.transfers.empty() ? 0 : context.meters.time_ns({.transfers = work.transfers});
    all.emplace_back(std::move(site), key);
  }
  std::ranges::stable_sort(all, std::greater{},
                           [](const auto& entry) { return entry.first.time_ns.value_or(0); });
  std::vector<SiteResult> sites;
  sites.reserve(all.size());
  for (auto& [site, key] : all) {
    site.id = ids[key] = static_cast<Id>(sites.size());
    sites.push_back(std::move(site));
  }
  return sites;
}

// Each group follows the one that holds it, and the longest of those beside it come first.
std::vector<GroupResult> in_tree_order(std::map<std::pair<Id, ModulePath>, GroupResult> groups) {
  using Order = std::vector<std::pair<double, std::string>>;
  std::map<std::pair<Id, Order>, GroupResult*> ordered;
  for (auto& [key, group] : groups) {
    Order order;
    for (ModulePath above; const std::string& name : key.second) {
      above.push_back(name);
      order.emplace_back(-groups.at({key.first, above}).time_ns.value_or(0), name);
    }
    ordered[{key.first, order}] = &group;
  }
  std::vector<GroupResult> list;
  list.reserve(ordered.size());
  for (const auto& [order, group] : ordered) list.push_back(std::move(*group));
  return list;
}

}  // namespace

std::map<Id, double> time_by_site(const Context& context, scope::WorkView work) {
  // Work without times still has a place.
  const auto time_of = [](const profile::Work& piece) {
    return scope::has_span(piece) ? static_cast<double>(piece.duration_ns()) : 1;
  };
  std::map<Id, double> times_ns;
  scope::for_each_prefetched(context.profile, work.launches, [&](Id row) {
    times_ns[context.sites.of_launch(row)] += time_of(context.profile.launches[row]);
  });
  for (const Id row : work.transfers)
    times_ns[context.sites.of_transfer(row)] += time_of(context.profile.transfers[row]);
  return times_ns;
}

void for_each_group(
    const Context& context, const scope::Selection& chosen, Grouping by,
    const std::function<void(const ModulePath& path, Id device, scope::WorkView)>& visit) {
  const auto by_site = work_by_site(context, chosen);
  std::map<std::pair<Id, ModulePath>, std::vector<const scope::WorkSet*>> members;
  for (const auto& [key, work] : by_site) {
    const SiteFacts& site = context.sites[key.first];
    ModulePath path = by == Grouping::module ? sites::folded_modules(site)
                                             : ModulePath{sites::group_name(site, by)};
    if (path.empty()) path.emplace_back();
    for (; !path.empty(); path.pop_back()) members[{key.second, path}].push_back(&work);
  }
  for (const auto& [key, parts] : members) {
    scope::WorkSet work;
    for (const scope::WorkSet* part : parts) work.add(*part);
    work.sort_by_row();
    visit(key.second, key.first, work);
  }
}

Sites summarise_sites(const Context& context, std::vector<KernelResult> kernels) {
  if (context.sites.empty()) return {std::move(kernels)};
  std::map<SiteOnDevice, Id> ids;
  std::vector<SiteResult> sites = site_results(context, kernels, ids);
  for (KernelResult& kernel : kernels) {
    kernel.sites.clear();
    for (KernelResult& size : kernel.sizes) {
      for (Id& site : size.sites) site = ids.at({site, size.device});
      std::ranges::sort(size.sites);
    }
  }
  for (const SiteResult& site : sites) {
    for (const Id kernel : site.kernels) kernels[kernel].sites.push_back(site.id);
  }
  std::map<std::pair<Id, ModulePath>, GroupResult> groups;
  for_each_group(context, context.focus.work, context.analysis.options().by,
                 [&](const ModulePath& path, Id device, scope::WorkView work) {
                   const auto times_ns = time_by_site(context, work);
                   GroupResult group{context.analysis.totals(work), path.back(), path.size() - 1,
                                     device, context.sites.main_place(times_ns)};
                   for (const auto& [site, time_ns] : times_ns) {
                     group.sites.push_back(ids.at({site, device}));
                     group.backward_ns +=
                         context.sites[site].phase == profile::Phase::backward ? time_ns : 0;
                   }
                   std::ranges::sort(group.sites);
                   groups[{device, path}] = std::move(group);
                 });
  return {std::move(kernels), std::move(sites), in_tree_order(std::move(groups)), std::move(ids)};
}

}  // namespace memroof::analysis::summary
