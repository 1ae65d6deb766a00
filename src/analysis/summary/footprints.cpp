// The buffers, and how much of the work has a footprint.

#include <fmt/format.h>

#include <algorithm>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;
using profile::no_id;

// Where memory limits the user's or a framework's kernels, only their distinct bytes can show
// waste.
std::vector<Diagnostic> suggest_footprints(const Summary& summary) {
  constexpr double least_share = 0.2;
  if (summary.runs.empty() || summary.runs.front().source != "memroof") return {};
  double all_ns = 0;
  double open_ns = 0;
  for (const KernelResult* size : summary.ranking()) {
    const bool has_needs =
        size->efficiency.needed_bytes && size->efficiency.method == Method::declared;
    const bool may_waste = size->author != Author::library && size->bound != Bound::compute &&
                           size->bound != Bound::migration && !size->communication;
    all_ns += size->time_ns.value_or(0);
    if (may_waste && !has_needs && summary.devices[size->device].arch.starts_with("sm_"))
      open_ns += size->time_ns.value_or(0);
  }
  if (open_ns <= least_share * all_ns) return {};
  return {{"footprints-suggested"_id,
           fmt::format(
               "Kernels that take {:.0f}% of the time may move more bytes than they need. 'memroof "
               "record --footprint' measures that in a second run, and finds the kernels to fuse.",
               100 * open_ns / all_ns)}};
}

}  // namespace

std::vector<BufferResult> summarise_buffers(const Context& context, const Placement& placement,
                                            std::vector<SiteResult>& sites) {
  const footprints::FootprintIndex& index = context.footprints;
  if (index.empty()) return {};
  std::vector<BufferResult> buffers;
  auto site_ids = placement.site_ids;
  for (const footprints::BufferGroup& group : index.groups()) {
    BufferResult& buffer = buffers.emplace_back(BufferResult{
        static_cast<Id>(buffers.size()), group.name, group.bytes, context.sites[group.site].place});
    if (group.site == sites::SiteIndex::unknown || context.sites.empty()) continue;
    const auto [entry, is_new] = site_ids.try_emplace({group.site, 0}, sites.size());
    if (is_new) {
      SiteResult& site = sites.emplace_back(
          SiteResult{context.analysis.totals({}), entry->second, 0, context.sites[group.site]});
      site.time_ns = site.transfer_ns = 0;
      site.index_id = group.site;
      site.efficiency.needed_bytes = Unknown("it only makes a buffer");
    }
    buffer.site = entry->second;
  }
  scope::for_all_work(context.profile, [&](scope::WorkRef work) {
    if (!context.focus.work.holds(work) || index.of(work) == no_id) return;
    for (const BufferUse& use : index.uses(index.of(work))) {
      buffers[use.buffer].read_bytes += use.read_bytes;
      buffers[use.buffer].write_bytes += use.write_bytes;
    }
  });
  return buffers;
}

Messages messages_on_footprints(const Context& context, const Summary& summary) {
  if (context.footprints.empty()) return {.notes = suggest_footprints(summary)};
  if (std::ranges::all_of(summary.runs, &profile::Run::measures_footprints)) {
    return {
        .notes = {{"footprints-alone"_id,
                   "A run in footprint mode has only the launches that were measured, and no "
                   "times. Give 'memroof analyze' any other recording of the program beside it."}}};
  }
  std::map<std::optional<Method>, double> times_ns;
  double all_ns = 0;
  bool any_matched = false;
  for (Id row = 0; row < context.profile.launches.size(); ++row) {
    const profile::Launch& launch = context.profile.launches[row];
    any_matched |= context.footprints.of({row, 0}) != no_id;
    if (!context.focus.work.launches[row] || !scope::ran_freely(launch)) continue;
    const needs::Need* need = context.needs.of_launch(row);
    times_ns[need != nullptr ? std::optional(need->method) : std::nullopt] +=
        static_cast<double>(launch.duration_ns());
    all_ns += static_cast<double>(launch.duration_ns());
  }
  if (!any_matched) {
    return {.warnings = {{"footprints-unmatched"_id,
                          "No launch has the kernel and the shape of any footprint. Record both "
                          "runs with the same program, input and kind of GPU."}}};
  }
  if (all_ns == 0) return {};
  const auto pct_of = [&](std::optional<Method> method) { return 100 * times_ns[method] / all_ns; };
  std::string text = fmt::format("Needed bytes were measured for {:.0f}% of the kernel time.",
                                 pct_of(Method::measured));
  if (pct_of(Method::modelled) >= 0.5)
    text += fmt::format(" For {:.0f}% they come from operators' shapes.", pct_of(Method::modelled));
  if (pct_of(std::nullopt) >= 0.5)
    text += fmt::format(" For {:.0f}% they are unknown.", pct_of(std::nullopt));
  return {.notes = {{"footprints-coverage"_id, text}}};
}

}  // namespace memroof::analysis::summary
