// Findings on data that need not have gone through memory at all.

#include <fmt/format.h>

#include <algorithm>

#include "analysis/footprints/chains.hpp"
#include "analysis/kernel_index.hpp"
#include "analysis/kernel_kind.hpp"
#include "analysis/roofline/roofline.hpp"
#include "analysis/summary/chain_kinds.hpp"
#include "analysis/summary/sites.hpp"
#include "support/units.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;
using profile::no_id;
using support::format_bytes;

// Work that one change would spare. Bytes are totals.
struct Spared {
  scope::WorkSet work;
  double bytes = 0;       // that it touches
  double kept_bytes = 0;  // that it would still move
  double chains = 0;
  std::vector<footprints::Chain> found;
  std::map<Id, double> saved_bytes;  // of one call, by footprint
};

class DataflowAdviser {
 public:
  DataflowAdviser(const Context& context, const Summary& summary, const Placement& placement,
                  Id device)
      : context_(context),
        profile_(context.profile),
        index_(context.footprints),
        summary_(summary),
        placement_(placement),
        device_(device),
        work_(profile_.footprints.size()) {
    scope::for_all_work(profile_, [&](scope::WorkRef piece) {
      if (context.focus.work.holds(piece) && piece.in(profile_).device == device &&
          index_.of(piece) != no_id)
        piece.add_to(work_[index_.typical(index_.of(piece))]);
    });
  }

  void advise(const footprints::Dataflow& flow, std::vector<RankedFinding>& findings) const {
    std::vector<footprints::Link> links = links_of_footprints();
    std::vector<bool> is_chained(links.size());
    std::map<std::string, Spared> fusions;
    for (const auto& chain : footprints::find_chains(profile_, index_, flow, links)) {
      Spared& spared = fusions[name_of(chain, links)];
      spared.found.push_back(chain);
      for (std::size_t at = 0; at < chain.members.size(); ++at) {
        const double calls = add(chain.members[at], chain.kept_bytes[at], spared);
        spared.chains += calls / static_cast<double>(chain.members.size());
        is_chained[chain.members[at]] = true;
      }
    }
    std::map<std::string, Spared> copies;
    std::map<std::string, Spared> unread;
    for (Id row = 0; row < links.size(); ++row) {
      if (work_[row].empty() || is_chained[row] ||
          index_.volume(row).write_bytes < footprints::least_matched_transfer_bytes)
        continue;
      if (is_needless_copy(flow, row)) {
        add(row, 0, copies[name_of(row)]);
      } else if (const double bytes = unread_bytes(flow, row); bytes > 0) {
        const bool is_all = bytes >= 0.99 * index_.volume(row).write_bytes;
        if (is_all || work_[row].launches.empty() || waits_for_memory(row))
          add(row, is_all ? 0 : index_.volume(row).bytes() - bytes, unread[name_of(row)]);
      }
    }
    for (const auto& [name, spared] : fusions)
      report_fusion(spared, {flow, links, work_}, findings);
    for (const auto& [name, spared] : copies) {
      report(
          spared, "needless-copy"_id,
          "A copy only moves data to another place: its source is never read again. Write the data "
          "where it is wanted in the first place, grow it in place, or swap the two pointers.",
          findings);
    }
    for (const auto& [name, spared] : unread) {
      report(spared, "unread-writes"_id,
             "Data is written, and then overwritten or freed before anything reads it. Leave that "
             "work out, or allocate without filling.",
             findings);
    }
  }

 private:
  [[nodiscard]] const scope::WorkSet& work_of(Id footprint) const {
    return work_[index_.typical(footprint)];
  }

  // The commonest among its calls.
  [[nodiscard]] Id site_of(Id footprint) const { return site_of(work_of(footprint)); }
  [[nodiscard]] Id site_of(const scope::WorkSet& work) const {
    std::map<Id, std::size_t> counts;
    for (const Id row : work.launches) ++counts[context_.sites.of_launch(row)];
    for (const Id row : work.transfers) ++counts[context_.sites.of_transfer(row)];
    if (counts.size() > 1) counts.erase(sites::SiteIndex::unknown);
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
        ->first;
  }

  [[nodiscard]] std::string name_of(Id footprint) const {
    const Place& place = context_.sites[site_of(footprint)].place;
    return fmt::format("{} {} {}", place.part, place.line,
                       place.line.empty() ? Id(profile_.footprints[footprint].kernel) : 0);
  }

  // Chains with one name are one finding: those of every layer, and of both passes.
  [[nodiscard]] std::string name_of(const footprints::Chain& chain,
                                    std::span<const footprints::Link> links) const {
    const footprints::Link& first = links[chain.members.front()];
    if (first.module_call != 0) return context_.sites[first.site].place.part;
    std::string name;
    for (const Id row : chain.members) name += name_of(row) + '\n';
    return name;
  }

  // Fusing spares no arithmetic, so a kernel of the user's must be seen to wait for memory.
  [[nodiscard]] bool waits_for_memory(Id footprint) const {
    constexpr double least_share_of_ceiling = 0.4;
    const std::vector<Id>& launches = work_of(footprint).launches;
    const BudgetPart part = placement_.budget_parts[launches.back()];
    if (part != BudgetPart::unknown && part != BudgetPart::below_roof)
      return part == BudgetPart::memory || part == BudgetPart::short_kernels;
    const auto time_ns = context_.meters.time_ns(launches);
    const double bytes = index_.volume(footprint).bytes() * static_cast<double>(launches.size());
    return !time_ns || (ceiling() && 1e9 * bytes >= least_share_of_ceiling * *ceiling() * *time_ns);
  }

  [[nodiscard]] std::vector<footprints::Link> links_of_footprints() const {
    std::vector<footprints::Link> links(work_.size());
    std::map<std::tuple<std::string, std::string, std::string, profile::Phase>, Id> calls;
    for (Id row = 0; row < links.size(); ++row) {
      const profile::Footprint& footprint = profile_.footprints[row];
      if (work_[row].empty() || footprint.gap != profile::Gap::none) continue;
      footprints::Link& link = links[row];
      const SiteFacts& site = context_.sites[link.site = site_of(row)];
      if (!site.module_class.empty())
        link.module_call = calls
                               .try_emplace({site.model, site.module, site.place.part, site.phase},
                                            calls.size() + 1)
                               .first->second;
      link.can_fuse =
          footprint.work == profile::FootprintWork::device_copy && link.module_call != 0;
      if (work_[row].launches.empty()) continue;
      const std::string& name = profile_.kernels[footprint.kernel].name;
      link.is_users_own = author_of(name) == Author::user;
      link.can_fuse = link.is_users_own ? waits_for_memory(row) : is_fusable_operator(name);
    }
    for (Id row = 0; row < links.size(); ++row) {
      if (profile_.footprints[row].gap == profile::Gap::none)
        links[row] = links[index_.typical(row)];
    }
    return links;
  }

  [[nodiscard]] bool is_needless_copy(const footprints::Dataflow& flow, Id row) const {
    const std::string& name = context_.sites[site_of(row)].operator_name;
    const footprints::Volume& volume = index_.volume(row);
    const bool copies = profile_.footprints[row].work == profile::FootprintWork::device_copy ||
                        name == "aten::copy_" || name == "aten::cat";
    return copies && std::abs(volume.read_bytes - volume.write_bytes) < 0.01 * volume.write_bytes &&
           flow.bytes_read_for_the_last_time(row) > 0.9 * volume.read_bytes;
  }

  // A kernel whose every result is dropped is most likely being benchmarked.
  [[nodiscard]] double unread_bytes(const footprints::Dataflow& flow, Id row) const {
    constexpr double least_share = 0.25;
    const auto [overwritten, freed] = flow.unread_bytes(row);
    const double written = index_.volume(row).write_bytes;
    return freed < 0.99 * written && overwritten + freed >= least_share * written
               ? overwritten + freed
               : 0;
  }

  // Returns how many calls the footprint stands for.
  double add(Id footprint, double kept_bytes, Spared& spared) const {
    const scope::WorkSet& work = work_[footprint];
    const auto calls = static_cast<double>(work.size());
    spared.work.add(work);
    spared.bytes += calls * index_.volume(footprint).bytes();
    spared.kept_bytes += calls * kept_bytes;
    spared.saved_bytes[footprint] = index_.volume(footprint).bytes() - kept_bytes;
    return calls;
  }

  [[nodiscard]] std::optional<double> ceiling() const {
    const DeviceResult& device = summary_.devices[device_];
    if (device.hbm_ceiling_bytes_per_s) return device.hbm_ceiling_bytes_per_s;
    return device.hbm_peak_bytes_per_s * (attainable_pct_of_peak / 100);
  }

  [[nodiscard]] double steps() const {
    const LoopResult* loop = summary_.main_loop(device_);
    return loop != nullptr ? static_cast<double>(loop->steps) : 1;
  }

  void report_fusion(const Spared& spared, const TimedFootprints& timed,
                     std::vector<RankedFinding>& findings) const {
    constexpr double least_share = 0.1;
    if (spared.chains == 0 || spared.kept_bytes > (1 - least_share) * spared.bytes) return;
    const auto pieces = static_cast<double>(spared.work.size());
    report(spared, "fusion"_id,
           fmt::format("{:.0f} kernels in a row pass data through memory, or go over the same "
                       "data. Fused into one, they would move only {:.0f}% of their bytes: {}.",
                       pieces / spared.chains, 100 * spared.kept_bytes / spared.bytes,
                       fusion_remedy(spared)),
           findings);
    findings.back().chains = chain_kinds(context_, summary_, timed, spared.found);
  }

  [[nodiscard]] std::string_view fusion_remedy(const Spared& spared) const {
    const SiteFacts& site = context_.sites[site_of(spared.work)];
    if (site.phase == profile::Phase::optimiser)
      return "use the optimiser's fused form, as with fused=True";
    if (site.operator_name.starts_with("aten::")) return "use a fused operator, or torch.compile";
    return "fuse them";
  }

  // Whether the bytes that a change would spare went to HBM at all.
  [[nodiscard]] std::string where_they_went(const Spared& spared,
                                            std::optional<double> hbm_bytes) const {
    if (!hbm_bytes) return {};
    const double share =
        std::clamp((*hbm_bytes - spared.kept_bytes) / (spared.bytes - spared.kept_bytes), 0.0, 1.0);
    return fmt::format("; HBM moved {}, so {}", format_bytes(*hbm_bytes / steps()),
                       share > 0.8   ? "the data did not stay in L2"
                       : share < 0.2 ? "the data stayed in L2"
                                     : "some of the data stayed in L2");
  }

  void report(Spared spared, const char* id, const std::string& text,
              std::vector<RankedFinding>& findings) const {
    spared.work.sort_by_row();
    const LaunchTotals totals = context_.analysis.totals(spared.work);
    const auto& hbm = totals.traffic[Level::hbm];
    const std::optional<double> hbm_bytes = hbm ? hbm->bytes : Known<double>();
    const auto times_ns = time_by_site(context_, spared.work);
    const LoopResult* loop = summary_.main_loop(device_);
    RankedFinding finding{{.id = id, .text = text},
                          std::nullopt,
                          device_,
                          kernels_in(spared.work),
                          totals.time_ns.value_or(0)};
    const double calls = static_cast<double>(totals.calls) / steps();
    const std::string count =
        calls < 0.95 ? fmt::format("{:.2g}", calls) : fmt::format("{:.0f}", calls);
    finding.evidence = fmt::format(
        "{}{} {} {}{}, {} would have to move{}", loop != nullptr ? "in a step, " : "", count,
        count == "1" ? "call touches" : "calls touch", format_bytes(spared.bytes / steps()),
        totals.time_ns ? " in " + support::format_time(*totals.time_ns / steps()) : "",
        spared.kept_bytes > 0 ? "of which only " + format_bytes(spared.kept_bytes / steps())
                              : "none of which",
        where_they_went(spared, hbm_bytes));
    finding.figures = {{"calls", totals.calls},
                       {"time_ns", totals.time_ns},
                       {"touched_bytes", spared.bytes},
                       {"kept_bytes", spared.kept_bytes},
                       {"hbm_bytes", hbm_bytes}};
    finding.saved_bytes = spared.bytes - spared.kept_bytes;
    finding.place = context_.sites.main_place(times_ns);
    for (const auto& [site, time_ns] : times_ns) {
      if (!context_.sites.empty()) finding.sites.push_back(placement_.site_ids.at({site, device_}));
    }
    std::ranges::sort(finding.sites);
    if (!context_.sites.empty()) place_saved_bytes(spared, finding);
    if (loop == nullptr || !loop->host_limited) {
      finding.saving_ns = saving_of(spared, totals.time_ns);
    } else if (spared.chains > 0) {
      // The gain is then the host's, and nothing says what the fused operator's call would cost it.
      finding.open_question = true;
      finding.evidence +=
          fmt::format("; the host, which limits the loop, would launch {:.0f} fewer",
                      calls - spared.chains / steps());
    } else {
      finding.deferred_saving_ns = saving_of(spared, totals.time_ns);
    }
    findings.push_back(std::move(finding));
  }

  void place_saved_bytes(const Spared& spared, RankedFinding& finding) const {
    KernelIndex kernels(profile_, summary_.kernels);
    const auto saved_at = [&](Id site, Id kernel) -> double& {
      return finding.saved_bytes_at[{placement_.site_ids.at({site, device_}), kernel}];
    };
    for (const auto& [footprint, bytes] : spared.saved_bytes) {
      for (const Id row : work_[footprint].launches)
        saved_at(context_.sites.of_launch(row), kernels.of(profile_.launches[row])) += bytes;
      for (const Id row : work_[footprint].transfers)
        saved_at(context_.sites.of_transfer(row), no_id) += bytes;
    }
  }

  [[nodiscard]] std::optional<double> saving_of(const Spared& spared,
                                                std::optional<double> time_ns) const {
    if (!time_ns || !ceiling()) return std::nullopt;
    // Only a fused kernel is new. Any other is no faster for each byte than it was.
    const double left_ns = spared.chains > 0 ? std::max(1e9 * spared.kept_bytes / *ceiling(),
                                                        spared.chains * roofline::least_call_ns)
                                             : *time_ns * spared.kept_bytes / spared.bytes;
    const double alone =
        spared.work.launches.empty() ? 1 : context_.crowding.company_of(spared.work.launches).alone;
    return std::max(0.0, *time_ns - left_ns) * alone;
  }

  // The longest first.
  [[nodiscard]] std::vector<Id> kernels_in(const scope::WorkSet& work) const {
    KernelIndex index(profile_, summary_.kernels);
    std::map<Id, double> times_ns;
    for (const Id row : work.launches) {
      const profile::Launch& launch = profile_.launches[row];
      times_ns[index.of(launch)] += launch.timed() ? static_cast<double>(launch.duration_ns()) : 0;
    }
    std::vector<Id> kernels;
    kernels.reserve(times_ns.size());
    for (const auto& [kernel, time_ns] : times_ns) kernels.push_back(kernel);
    std::ranges::stable_sort(kernels, std::greater{}, [&](Id kernel) { return times_ns[kernel]; });
    return kernels;
  }

  const Context& context_;
  const profile::Profile& profile_;
  const footprints::FootprintIndex& index_;
  const Summary& summary_;
  const Placement& placement_;
  Id device_;
  std::vector<scope::WorkSet> work_;  // by typical footprint
};

}  // namespace

std::vector<RankedFinding> dataflow_findings(const Context& context, const Summary& summary,
                                             const Placement& placement) {
  std::vector<RankedFinding> findings;
  if (context.footprints.empty()) return findings;
  const footprints::Dataflow flow(context.profile);
  for (const DeviceResult& device : summary.devices)
    DataflowAdviser(context, summary, placement, device.id).advise(flow, findings);
  return findings;
}

}  // namespace memroof::analysis::summary
