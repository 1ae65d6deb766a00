#include "analysis/analysis.hpp"

#include <algorithm>

#include "analysis/findings/findings.hpp"
#include "analysis/measure/rates.hpp"
#include "analysis/memory_name.hpp"
#include "analysis/needs/efficiency.hpp"
#include "analysis/summary/summaries.hpp"
#include "support/error.hpp"

namespace memroof::analysis {
namespace {

template <typename Row>
void append(std::vector<Row>& rows, const std::vector<Row>& more) {
  rows.insert(rows.end(), more.begin(), more.end());
}

// Work on several devices is held against their limits together.
void add_limits(measure::Limits& sum, const measure::Limits& more) {
  if (sum.peak && more.peak) {
    sum.peak->value += more.peak->value;
  } else if (sum.peak) {
    sum.peak = more.peak;
  }
  sum.ceiling =
      sum.ceiling && more.ceiling ? std::optional(*sum.ceiling + *more.ceiling) : std::nullopt;
}

Known<Traffic> hbm_of(const measure::Meters& meters, scope::WorkView work,
                      std::optional<double> window_ns) {
  const scope::Split on_device(meters.profile(), work, &profile::Work::device);
  Known<Traffic> sum = Unknown(scope::no_work);
  measure::Limits limits;
  std::optional<double> longest_ns;
  for (profile::Id device = 0; device < meters.profile().devices.size(); ++device) {
    if (on_device[device].empty()) continue;
    auto [part, partial_ns] = meters.hbm(device, on_device[device]);
    if (!part) return part;
    const auto own_limits = measure::limits_of(meters.device(device), Level::hbm, part);
    if (partial_ns) window_ns.reset();
    longest_ns = std::max(longest_ns, partial_ns ? partial_ns : meters.time_ns(on_device[device]));
    if (!sum) {
      sum = part;
      limits = own_limits;
      continue;
    }
    measure::add_totals(*sum, *part);
    sum->coverage_pct = std::min(sum->coverage_pct, part->coverage_pct);
    add_limits(limits, own_limits);
  }
  return measure::with_rates(sum, window_ns ? window_ns : longest_ns, limits);
}

std::pair<Summary, summary::Placement> summarise(const summary::Context& context) {
  std::vector<DeviceResult> devices = summary::summarise_devices(context);
  Summary whole{summary::messages_on(context, devices), context.profile.runs, context.filter,
                context.profile.launches.size(), context.work.profiled_stretches};
  for (const auto& batch : context.profile.launch_batches)
    whole.launches += std::max<std::uint64_t>(batch.launches, 1) - 1;
  whole.processes = summary::summarise_processes(context);
  whole.imbalance = summary::imbalance_of(whole.processes);
  summary::Kernels kernels = summary::summarise_kernels(context);
  whole.transfers = summary::transfer_totals(context, context.work);
  summary::StepsAndLoops steps =
      summary::with_loops(summary::summarise_steps(context), context, kernels.budget_parts);
  for (StepResult& step : steps.results)
    step.efficiency = needs::step_efficiency(context.needs, context.meters, step);
  whole.devices = summary::with_verdicts(std::move(devices), context, steps);
  for (const auto& warnings : {kernels.warnings, steps.warnings, context.needs.warnings(),
                               needs::warnings_on(kernels.results, steps.results)})
    append(whole.warnings, warnings);
  append(whole.notes, steps.notes);
  summary::Sites sites = summary::summarise_sites(context, std::move(kernels.results));
  whole.kernels = std::move(sites.kernels);
  for (DeviceResult& device : whole.devices)
    device.verdict.stated_pct_of_peak = summary::stated_share(whole.kernels, device);
  whole.sites = std::move(sites.results);
  whole.by = context.analysis.options().by;
  whole.groups = std::move(sites.groups);
  whole.steps = std::move(steps.results);
  summary::Placement placement{std::move(kernels.budget_parts), std::move(sites.ids)};
  whole.buffers = summary::summarise_buffers(context, placement, whole.sites);
  const Messages on_footprints = summary::messages_on_footprints(context, whole);
  append(whole.warnings, on_footprints.warnings);
  append(whole.notes, on_footprints.notes);
  return {std::move(whole), std::move(placement)};
}

}  // namespace

Result Analysis::report(const Filter& filter) const {
  const summary::Context context(*this, filter);
  auto [summarised, placement] = summarise(context);
  Summary whole = findings::with_host_limit(std::move(summarised));
  std::vector<RankedFinding> about_the_run = summary::transfer_findings(context, whole);
  append(about_the_run, findings::host_findings(whole));
  append(about_the_run, summary::dataflow_findings(context, whole, placement));
  return with_memory_named(findings::with_advice(std::move(whole), std::move(about_the_run)));
}

const sites::SiteIndex& Analysis::sites() const {
  if (options_.by == Grouping::buffer && profile_.footprints.empty()) {
    throw support::UserError(
        "--by buffer needs footprints, and this input has none. Record it with 'memroof record "
        "--footprint'.");
  }
  const bool groups_sites = options_.by != Grouping::kernel && options_.by != Grouping::buffer;
  if (made(sites_, profile_).empty() && groups_sites) {
    throw support::UserError(
        "--by needs to know which code issued the work, and this input does not say. Record it "
        "with 'memroof record', or give a trace of torch.profiler(with_stack=True, "
        "record_shapes=True) beside it.");
  }
  return *sites_;
}

LaunchTotals Analysis::totals(scope::WorkView work, std::optional<double> window_ns) const {
  LaunchTotals totals{meters().calls(work.launches) + work.transfers.size(),
                      meters().time_ns(work)};
  totals.traffic.values.fill(Unknown("only HBM is measured for a mix of kernels"));
  totals.traffic[Level::hbm] = hbm_of(meters(), work, window_ns);
  return totals;
}

}  // namespace memroof::analysis
