#include "analysis/summary/chain_kinds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/kernel_index.hpp"
#include "analysis/sites/places.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;

// Sites that differ only in their layer or their tensors' shapes have the same name.
std::string link_name(const SiteFacts& site, std::optional<Id> kernel) {
  std::string name = fmt::format("{} {}", kernel.value_or(profile::no_id), site.operator_name);
  for (const StackFrame& frame : site.stack) {
    name += fmt::format(" {}:{}", frame.file, frame.line);
    if (sites::line_of(frame) == site.place.line) break;
  }
  return name;
}

double spared_bytes(const FusionChain& chain) {
  double bytes = 0;
  for (const ChainLink& link : chain.links)
    bytes += link.read_bytes + link.write_bytes - link.kept_bytes;
  return bytes;
}

class ChainKinds {
 public:
  ChainKinds(const Context& context, const Summary& summary, const TimedFootprints& timed)
      : context_(context), timed_(timed), kernels_(context.profile, summary.kernels) {}

  void add(const footprints::Chain& chain) {
    FusionChain blank{site_of(chain.members.front()).phase};
    std::vector<std::string> names;
    std::vector<std::size_t> link_of;  // by member
    for (const Id row : chain.members) {
      const auto kernel = kernel_of(row);
      const std::string name = link_name(site_of(row), kernel);
      link_of.push_back(static_cast<std::size_t>(std::ranges::find(names, name) - names.begin()));
      if (link_of.back() < names.size()) continue;
      names.push_back(name);
      blank.links.push_back({.kernel = kernel, .place = site_of(row).place, .time_ns = 0.0});
    }
    FusionChain& kind = kinds_.try_emplace({blank.phase, names}, blank).first->second;
    for (std::size_t at = 0; at < chain.members.size(); ++at) {
      const double calls =
          count_in(chain.members[at], chain.kept_bytes[at], kind.links[link_of[at]]);
      kind.count += calls / static_cast<double>(chain.members.size());
    }
    for (const auto& [from, to, written] : footprints::handovers_in(chain, timed_.flow)) {
      ChainLink& link = kind.links[link_of[to]];
      if (link_of[from] < link_of[to])
        (written ? link.takes_from : link.rereads).insert(link_of[from]);
    }
  }

  std::vector<FusionChain> list() && {
    std::vector<FusionChain> all;
    all.reserve(kinds_.size());
    for (auto& [key, kind] : kinds_) all.push_back(std::move(kind));
    std::ranges::stable_sort(all, std::greater{}, spared_bytes);
    return all;
  }

 private:
  [[nodiscard]] const SiteFacts& site_of(Id footprint) const {
    return context_.sites[timed_.links[footprint].site];
  }

  std::optional<Id> kernel_of(Id footprint) {
    const std::vector<Id>& launches = timed_.work[context_.footprints.typical(footprint)].launches;
    if (launches.empty()) return std::nullopt;
    return kernels_.of(context_.profile.launches[launches.front()]);
  }

  // Returns how many calls the footprint stands for.
  double count_in(Id footprint, double kept_bytes, ChainLink& link) const {
    const scope::WorkSet& work = timed_.work[footprint];
    if (work.empty()) return 0;
    const auto calls = static_cast<double>(work.size());
    link.calls += work.size();
    link.time_ns = link.time_ns + context_.meters.time_ns(work);
    link.read_bytes += calls * context_.footprints.volume(footprint).read_bytes;
    link.write_bytes += calls * context_.footprints.volume(footprint).write_bytes;
    link.kept_bytes += calls * kept_bytes;
    return calls;
  }

  const Context& context_;
  const TimedFootprints& timed_;
  KernelIndex kernels_;
  std::map<std::pair<profile::Phase, std::vector<std::string>>, FusionChain> kinds_;
};

}  // namespace

std::vector<FusionChain> chain_kinds(const Context& context, const Summary& summary,
                                     const TimedFootprints& timed,
                                     std::span<const footprints::Chain> chains) {
  ChainKinds kinds(context, summary, timed);
  const auto was_timed = [&](Id footprint) { return !timed.work[footprint].empty(); };
  for (const footprints::Chain& chain : chains) {
    if (std::ranges::any_of(chain.members, was_timed)) kinds.add(chain);
  }
  return std::move(kinds).list();
}

}  // namespace memroof::analysis::summary
