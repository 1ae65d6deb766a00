#include <algorithm>

#include "analysis/measure/rates.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {
namespace {

// A process on several devices is held against their limits together.
void add_limits(measure::Limits& sum, const measure::Limits& more) {
  if (sum.peak && more.peak) {
    sum.peak->value += more.peak->value;
  } else if (sum.peak) {
    sum.peak.reset();
    sum.peak_unknown = more.peak_unknown;
  }
  sum.ceiling =
      sum.ceiling && more.ceiling ? std::optional(*sum.ceiling + *more.ceiling) : std::nullopt;
}

measure::LevelMeasure process_hbm(const Context& context, scope::WorkView work,
                                  std::optional<double> window_ns) {
  const scope::Split on_device(context.profile, work, &profile::Work::device);
  auto sum = measure::LevelMeasure::missing(scope::no_work);
  measure::Limits limits;
  std::optional<double> longest_ns;
  for (profile::Id device = 0; device < context.profile.devices.size(); ++device) {
    if (on_device[device].empty()) continue;
    auto [part, partial_ns] = context.meters.hbm(device, on_device[device]);
    if (!part.traffic) return part;
    const auto own_limits = measure::limits_of(context.meters.device(device), Level::hbm, part);
    if (partial_ns) window_ns.reset();
    longest_ns = std::max(
        longest_ns, partial_ns ? partial_ns : context.meters.time_ns(on_device[device].launches));
    if (!sum.traffic) {
      sum = part;
      limits = own_limits;
      continue;
    }
    measure::add_totals(*sum.traffic, *part.traffic);
    sum.traffic->coverage_pct = std::min(sum.traffic->coverage_pct, part.traffic->coverage_pct);
    sum.gaps.merge(part.gaps);
    add_limits(limits, own_limits);
  }
  return measure::with_rates(sum, window_ns ? window_ns : longest_ns, limits);
}

ProcessResult summarise_process(const Context& context, profile::Id id, scope::WorkView work) {
  const profile::Process& row = context.profile.processes[id];
  ProcessResult process{.id = id,
                        .pid = row.pid,
                        .host = context.profile.runs.at(row.run).host,
                        .rank = row.rank,
                        .command = row.command,
                        .launches = work.launches.size(),
                        .transfers = work.transfers.size()};
  constexpr std::string_view unsaid = "the input does not say";
  explain_if_missing(process.pid, process.unknown, "pid", unsaid);
  explain_if_missing(!process.host.empty(), process.unknown, "host", unsaid);
  explain_if_missing(process.rank, process.unknown, "rank", unsaid);
  explain_if_missing(!process.command.empty(), process.unknown, "command", unsaid);
  set_window(context, work, scope::extent_of(context.profile, work), process);
  process.hbm = process_hbm(context, work, process.window_ns).publish("hbm", process.unknown);
  return process;
}

}  // namespace

void add_processes(const Context& context, Result& result) {
  const scope::WorkSet all = context.work.in_time_order(context.profile);
  const scope::Split work(context.profile, all, &profile::Work::process);
  for (profile::Id id = 0; id < context.profile.processes.size(); ++id) {
    result.processes.push_back(summarise_process(context, id, work[id]));
  }
}

}  // namespace memroof::analysis::summary
