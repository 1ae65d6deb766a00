#include "analysis/sites/code_tree.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/kernel_index.hpp"
#include "analysis/sites/branches.hpp"

namespace memroof::analysis::sites {
namespace {

using profile::Id;

class TreeMaker {
 public:
  TreeMaker(const Analysis& analysis, const Result& result)
      : context_(analysis, result.filter), leaves_(leaves_of(context_)) {
    KernelIndex index(context_.profile, result.kernels);
    for (const Leaf& leaf : leaves_) {
      const std::vector<Id>& launches = leaf.work.launches;
      kernels_.push_back(launches.empty() ? profile::no_id
                                          : index.of(context_.profile.launches[launches.front()]));
      places_.emplace(std::tuple(leaf.site, leaf.device, kernels_.back()), waste_bytes_.size());
      waste_bytes_.push_back(has_exact_needs(leaf.work) ? std::optional(0.0) : std::nullopt);
    }
    for (const RankedFinding& finding : result.findings) add_waste(result, finding);
  }

  std::vector<CodeNode> tree(std::vector<Branch> (*branches_of)(const SiteFacts&)) {
    std::map<Id, Fork> roots;
    for (std::size_t at = 0; at < leaves_.size(); ++at) {
      const Leaf& leaf = leaves_[at];
      const bool is_kernel = kernels_[at] != profile::no_id;
      std::vector<Branch> branches = branches_of(context_.sites[leaf.site]);
      branches.push_back({is_kernel ? "" : std::string(leaf.name)});
      Fork* fork = &roots[leaf.device];
      fork->leaves.push_back(at);
      for (std::size_t depth = 1; const auto& [name, frame] : branches) {
        const Id kernel = depth == branches.size() ? kernels_[at] : profile::no_id;
        fork = &fork->below[{name, frame != nullptr ? frame->file : "", kernel}];
        fork->leaves.push_back(at);
        fork->node.name = name;
        fork->node.depth = depth++;
        if (frame != nullptr) fork->node.frame = *frame;
        if (kernel != profile::no_id) fork->node.kernel = kernel;
      }
    }
    std::vector<CodeNode> nodes;
    for (auto& [device, root] : roots) {
      weigh(root);
      list(root, nodes);
    }
    return nodes;
  }

 private:
  struct Fork {
    CodeNode node;
    std::vector<std::size_t> leaves;
    std::map<std::tuple<std::string, std::string, Id>, Fork> below;  // by name, file and kernel
  };

  // An operator's shapes give only the least that it could need, which shows no kernel to be
  // frugal.
  [[nodiscard]] bool has_exact_needs(const scope::WorkSet& work) const {
    const auto launch_has = [&](Id row) {
      const needs::Need* need = context_.needs.of_launch(row);
      return need != nullptr && need->method != Method::modelled;
    };
    const auto transfer_has = [&](Id row) {
      return context_.footprints.of({row, 1}) != profile::no_id;
    };
    return std::ranges::any_of(work.launches, launch_has) ||
           std::ranges::any_of(work.transfers, transfer_has);
  }

  void add_waste(const Result& result, const RankedFinding& finding) {
    const auto leaf_at = [&](Id site, Id kernel) {
      return places_.find({result.sites[site].index_id, finding.device, kernel});
    };
    const auto add = [&](std::size_t leaf, double bytes) {
      waste_bytes_[leaf] = waste_bytes_[leaf].value_or(0) + bytes;
    };
    for (const auto& [place, bytes] : finding.saved_bytes_at) {
      if (const auto leaf = leaf_at(place.first, place.second); leaf != places_.end())
        add(leaf->second, bytes);
    }
    if (!finding.kernel || !finding.saved_bytes) return;
    // A kernel's finding is about launches of like work, so its sites share it by their time.
    std::map<std::size_t, double> weights;
    double sum = 0;
    for (const Id site : finding.sites) {
      const auto leaf = leaf_at(site, *finding.kernel);
      if (leaf == places_.end()) continue;
      const std::vector<Id>& launches = leaves_[leaf->second].work.launches;
      sum += weights[leaf->second] = std::max(context_.meters.time_ns(launches).value_or(0),
                                              static_cast<double>(launches.size()));
    }
    for (const auto& [leaf, weight] : weights) add(leaf, *finding.saved_bytes * weight / sum);
  }

  // Many nodes, of one tree and of the three, have the same leaves.
  const LaunchTotals& totals_of(const std::vector<std::size_t>& leaves) {
    const auto [entry, is_new] = totals_.try_emplace(leaves);
    if (!is_new) return entry->second;
    scope::WorkSet work;
    for (const std::size_t leaf : leaves) work.add(leaves_[leaf].work);
    work.sort_by_row();
    return entry->second = context_.analysis.totals(work);
  }

  // That nothing is wasted can be said only if nearly all of the time was measured.
  Known<double> waste_of(const std::vector<std::size_t>& leaves) {
    constexpr double least_share = 0.9;
    double bytes = 0;
    double measured_ns = 0;
    double all_ns = 0;
    for (const std::size_t leaf : leaves) {
      const double time_ns = totals_of({leaf}).time_ns.value_or(0);
      bytes += waste_bytes_[leaf].value_or(0);
      measured_ns += waste_bytes_[leaf] ? time_ns : 0;
      all_ns += time_ns;
    }
    if (bytes > 0 || measured_ns > least_share * all_ns) return bytes;
    return Unknown("the distinct bytes of its kernels were not all measured");
  }

  void weigh(Fork& fork) {
    const LaunchTotals& totals = totals_of(fork.leaves);
    CodeNode& node = fork.node;
    node.device = leaves_[fork.leaves.front()].device;
    node.calls = totals.calls;
    node.time_ns = totals.time_ns;
    node.hbm = totals.traffic[Level::hbm];
    node.waste_bytes = waste_of(fork.leaves);
  }

  void list(Fork& root, std::vector<CodeNode>& nodes) {
    for (std::vector<Fork*> waiting{&root}; !waiting.empty();) {
      Fork* fork = waiting.back();
      waiting.pop_back();
      nodes.push_back(std::move(fork->node));
      std::vector<Fork*> below;
      for (auto& [key, each] : fork->below) weigh(*below.emplace_back(&each));
      std::ranges::stable_sort(below, std::greater{},
                               [](const Fork* each) { return each->node.time_ns.value_or(0); });
      waiting.insert(waiting.end(), below.rbegin(), below.rend());
    }
  }

  summary::Context context_;
  std::vector<Leaf> leaves_;
  // These two are by leaf.
  std::vector<Id> kernels_;
  std::vector<std::optional<double>> waste_bytes_;
  std::map<std::tuple<Id, Id, Id>, std::size_t> places_;  // the leaf of a site, device and kernel
  std::map<std::vector<std::size_t>, LaunchTotals> totals_;
};

}  // namespace

CodeTrees code_trees(const Analysis& analysis, const Result& result) {
  if (result.sites.empty()) return {};
  TreeMaker maker(analysis, result);
  CodeTrees trees{.by_part = maker.tree(branches_by_part), .by_call = maker.tree(branches_by_call)};
  const auto has_module = [](const SiteResult& site) { return !site.facts.model.empty(); };
  if (std::ranges::any_of(result.sites, has_module))
    trees.by_module = maker.tree(branches_by_module);
  return trees;
}

}  // namespace memroof::analysis::sites
