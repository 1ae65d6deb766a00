#include "analysis/transfers/transfers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {

namespace {

template <typename Visit>
void for_each_device(const Context& context, const scope::Selection& chosen, Visit visit) {
  std::map<profile::Id, std::vector<profile::Id>> by_device;
  for (profile::Id row = 0; row < chosen.transfers.size(); ++row) {
    if (chosen.transfers[row]) by_device[context.profile.transfers[row].device].push_back(row);
  }
  if (by_device.empty()) return;
  const profile::CorrelationIndex queue_times(context.profile.queue_times);
  const auto work = scope::work_by_device(context.profile);
  for (const auto& [id, rows] : by_device) {
    visit(id, transfers::DeviceTransfers{context.profile,
                                         context.meters,
                                         context.issued,
                                         queue_times,
                                         context.meters.device(id),
                                         rows,
                                         {context.profile, work[id].launches, rows}});
  }
}

transfers::Setting setting_of(const Summary& summary, profile::Id id) {
  const DeviceResult& device = summary.devices.at(id);
  const LoopResult* loop = summary.main_loop(id);
  if (loop == nullptr || loop->serialized)
    return {device.window_ns, device.busy_ns, device.kernel_ns};
  const auto steps = static_cast<double>(loop->steps);
  const double busy_ns = loop->time_ns() - (*loop)[BudgetPart::idle] * steps;
  return {loop->time_ns(), busy_ns, busy_ns - (*loop)[BudgetPart::transfers] * steps};
}

std::vector<profile::Id> stalled_kernels(const Summary& summary, profile::Id device) {
  std::vector<profile::Id> ids;
  for (const KernelResult* size : summary.ranking()) {
    if (size->device == device && size->bound == Bound::migration &&
        std::ranges::count(ids, size->id) == 0)
      ids.push_back(size->id);
  }
  return ids;
}

}  // namespace

std::vector<TransferResult> transfer_totals(const Context& context,
                                            const scope::Selection& chosen) {
  std::vector<TransferResult> totals;
  for_each_device(context, chosen, [&](profile::Id, const transfers::DeviceTransfers& device) {
    std::ranges::move(totals_of(device), std::back_inserter(totals));
  });
  std::ranges::stable_sort(totals, std::greater{}, &TransferResult::device_ns);
  return totals;
}

std::vector<RankedFinding> transfer_findings(const Context& context, const Summary& summary) {
  std::vector<RankedFinding> ranked;
  for_each_device(
      context, context.focus.work, [&](profile::Id id, const transfers::DeviceTransfers& device) {
        for (Finding& finding : findings_of(device, setting_of(summary, id), summary.transfers)) {
          if (summary.devices.size() > 1)
            finding.evidence = fmt::format("GPU {}: {}", id, finding.evidence);
          const bool paging = finding.id == "page-migration"_id;
          ranked.push_back({finding, std::nullopt, id,
                            paging ? stalled_kernels(summary, id) : std::vector<profile::Id>(),
                            finding.saving_ns.value_or(0)});
        }
      });
  return ranked;
}

}  // namespace memroof::analysis::summary
