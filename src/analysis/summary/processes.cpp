#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {
namespace {

ProcessResult summarise_process(const Context& context, profile::Id id, scope::WorkView work) {
  const profile::Process& row = context.profile.processes[id];
  ProcessResult process{.id = id,
                        .pid = row.pid,
                        .host = context.profile.runs.at(row.run).host,
                        .rank = row.rank,
                        .command = row.command,
                        .launches = context.meters.calls(work.launches),
                        .transfers = work.transfers.size()};
  set_window(context, work, scope::extent_of(context.profile, work), process);
  process.hbm = context.analysis.totals(work, process.window_ns).traffic[Level::hbm];
  return process;
}

}  // namespace

std::vector<ProcessResult> summarise_processes(const Context& context) {
  std::vector<ProcessResult> processes;
  processes.reserve(context.profile.processes.size());
  const scope::WorkSet all = context.work.in_time_order(context.profile);
  const scope::Split work(context.profile, all, &profile::Work::process);
  for (profile::Id id = 0; id < context.profile.processes.size(); ++id) {
    processes.push_back(summarise_process(context, id, work[id]));
  }
  return processes;
}

}  // namespace memroof::analysis::summary
