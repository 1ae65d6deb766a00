#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "analysis/findings/findings.hpp"
#include "analysis/kernel_kind.hpp"
#include "analysis/measure/rates.hpp"
#include "analysis/needs/efficiency.hpp"
#include "analysis/roofline/roofline.hpp"
#include "analysis/summary/phases.hpp"
#include "analysis/summary/sites.hpp"
#include "analysis/summary/sizes.hpp"
#include "analysis/summary/summaries.hpp"
#include "support/messages.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;
using Launches = std::span<const Id>;

// The selected launches of each kernel name and device.
auto launches_by_kernel(const Context& context) {
  const auto& profile = context.profile;
  std::map<std::string_view, Id> first_with_name;
  std::vector<Id> same_name(profile.kernels.size());
  for (Id id = 0; id < same_name.size(); ++id) {
    same_name[id] = first_with_name.emplace(profile.kernels[id].name, id).first->second;
  }
  return context.analysis.group_by(context.work, [&](Id row) {
    return std::pair<Id, Id>(same_name.at(profile.launches[row].kernel),
                             profile.launches[row].device);
  });
}

// For launches of one kernel on one device.
std::pair<LaunchTotals, measure::Measurement> measure_launches(const Context& context,
                                                               Launches launches) {
  const auto& meter = context.meters.device(context.profile.launches[launches.front()].device);
  const auto time_ns = context.meters.time_ns(launches);
  measure::Measurement measurement = meter.measure(launches, time_ns);
  const std::uint64_t calls = context.meters.calls(launches);
  return {{calls, time_ns, traffic_of(meter, measurement, calls, time_ns)}, measurement};
}

// A size needs only the times of its shapes, to tell which is the longest.
std::vector<ShapeResult> shapes_of(const Context& context, Launches launches,
                                   const LaunchTotals& kernel, bool with_traffic) {
  std::vector<ShapeResult> shapes;
  std::map<Id, std::vector<Id>> by_shape;
  scope::for_each_prefetched(context.profile, launches, [&](Id row) {
    by_shape[context.profile.launches[row].shape].push_back(row);
  });
  for (const auto& [id, rows] : by_shape) {
    ShapeResult shape;
    shape.shape = context.profile.shapes.at(id);
    if (by_shape.size() == 1) {
      static_cast<LaunchTotals&>(shape) = kernel;
    } else if (with_traffic) {
      static_cast<LaunchTotals&>(shape) = measure_launches(context, rows).first;
    } else {
      shape.calls = context.meters.calls(rows);
      shape.time_ns = context.meters.time_ns(rows);
    }
    shapes.push_back(std::move(shape));
  }
  // Findings speak of the first shape, so the input's order must not settle a tie.
  std::ranges::sort(shapes, [](const ShapeResult& a, const ShapeResult& b) {
    return a.time_ns != b.time_ns ? a.time_ns > b.time_ns : a.shape < b.shape;
  });
  return shapes;
}

// The views of the whole chip come from the raw counters, and must agree with the kernel's traffic.
void show_capped_writes(const measure::Evidence& evidence, MeasuredKernel& kernel) {
  const auto& hbm = kernel.traffic[Level::hbm];
  const auto raw_writes = evidence.main().value(metrics::id::hbm_write_bytes);
  if (!hbm || hbm->method != Method::counted || !hbm->write_bytes || raw_writes <= hbm->write_bytes)
    return;
  const double write_share = *hbm->write_bytes / *raw_writes;
  const double total_share = *hbm->bytes / (*hbm->bytes - *hbm->write_bytes + *raw_writes);
  const auto scale = [](double share, auto&... figures) {
    ((figures = figures ? std::optional(*figures * share) : figures), ...);
  };
  for (auto& node : kernel.memory_chart.nodes) {
    if (node.id != "hbm") continue;
    scale(write_share, node.write.bytes, node.write.bytes_per_s);
    scale(total_share, node.total.bytes, node.total.bytes_per_s);
  }
  for (auto& row : kernel.speed_of_light) {
    if (row.id != "hbm_write_rate" && row.id != "hbm_rate") continue;
    scale(row.id == "hbm_rate" ? total_share : write_share, row.value, row.pct_of_peak);
    row.correction = hbm->note;
    if (row.pct_of_peak <= 100) row.over_peak_cause.clear();
  }
}

// The formulas' own reasons would advise the very mode that the run was recorded in.
void blame_missing_counts(const std::string& why, KernelResult& kernel) {
  if (why.empty()) return;
  for (Known<double>* figure : {&kernel.flops.total, &kernel.flops.fp64, &kernel.flops.fp32,
                                &kernel.flops.fp16, &kernel.flops.matrix, &kernel.pipes.tensor_pct,
                                &kernel.pipes.issue_pct, &kernel.pipes.fp64_pct}) {
    *figure = figure->or_because(why);
  }
  if (kernel.communication || kernel.bound) return;
  kernel.bound = Unknown(why);
  kernel.saving_ns = Unknown(why);
}

enum class Role : std::uint8_t { whole, size, both };

MeasuredKernel describe(const Context& context, Launches launches, const LaunchTotals& totals,
                        const measure::Evidence& evidence, Role role) {
  const auto& first = context.profile.launches[launches.front()];
  MeasuredKernel kernel{totals};
  kernel.name = context.profile.kernels[first.kernel].name;
  kernel.mangled_name = context.profile.kernels[first.kernel].mangled_name;
  kernel.device = first.device;
  kernel.vendor = context.meters.device(first.device).hardware().vendor;
  kernel.communication = is_collective(kernel.name);
  kernel.author = author_of(kernel.name);
  kernel.shapes = shapes_of(context, launches, totals, role != Role::size);
  kernel.company = context.crowding.company_of(launches);
  kernel.pipes = roofline::pipes_in(evidence);
  kernel.flops = roofline::flops_in(evidence);
  kernel.footprint = context.footprints.total(launches);
  kernel.speed_of_light = speed_of_light(evidence.main());
  kernel.memory_chart = memory_chart(evidence.main());
  kernel.counter_problems = evidence.main().problems();
  show_capped_writes(evidence, kernel);
  return kernel;
}

KernelResult summarise(const Context& context, Launches launches, Role role) {
  const auto [totals, measurement] = measure_launches(context, launches);
  const measure::Evidence& evidence = measurement.evidence;
  const MeasuredKernel measured = describe(context, launches, totals, evidence, role);
  const auto& meter = context.meters.device(measured.device);
  const needs::KernelNeeds needed(context.needs, context.meters, launches);
  KernelResult kernel = roofline::with_bound(
      measured,
      needed.with_compute_roof(roofline::roofline_of(measured, evidence, meter), measured,
                               evidence),
      role == Role::whole ? std::vector<Phase>() : phases_of(context, launches, measured));
  blame_missing_counts(measurement.why_uncounted, kernel);
  return findings::without_overlap(needed.with_efficiency(
      findings::with_findings(std::move(kernel), evidence, meter.hardware()), evidence));
}

BudgetPart budget_part_of(const KernelResult& size) {
  if (size.communication) return BudgetPart::communication;
  if (!size.bound) return BudgetPart::unknown;
  switch (*size.bound) {
    case Bound::compute:
      return BudgetPart::compute;
    case Bound::latency:
      return BudgetPart::below_roof;
    case Bound::launch:
      return BudgetPart::short_kernels;
    case Bound::migration:
      return BudgetPart::transfers;
    default:
      return BudgetPart::memory;
  }
}

// Its sites are those of the index, until summarise_sites gives them their places in the result.
void add_place(const Context& context, Launches launches, KernelResult& size) {
  if (context.sites.empty()) return;
  const auto times_ns = time_by_site(context, {launches});
  size.place = context.sites.main_place(times_ns);
  for (const auto& [site, time_ns] : times_ns) size.sites.push_back(site);
  for (Finding& finding : size.findings) finding.place = size.place;
}

KernelResult summarise_kernel(const Context& context, Launches launches,
                              std::vector<BudgetPart>& parts) {
  std::vector<KernelResult> sizes;
  for (const bool set_up : {false, true}) {
    std::vector<Id> rows;
    std::ranges::copy_if(launches, std::back_inserter(rows),
                         [&](Id row) { return context.focus.work.launches[row] != set_up; });
    if (rows.empty()) continue;
    for (const std::vector<Id>& like : split_by_part_and_size(context, std::move(rows))) {
      sizes.push_back(
          summarise(context, like, like.size() == launches.size() ? Role::both : Role::size));
      sizes.back().set_up = set_up;
      add_place(context, like, sizes.back());
      for (const Id row : like) parts[row] = budget_part_of(sizes.back());
    }
  }
  std::ranges::stable_sort(sizes, std::greater{}, &KernelResult::time_ns);
  KernelResult kernel =
      sizes.size() == 1 ? sizes.front() : summarise(context, launches, Role::whole);
  if (!context.sites.empty())
    kernel.place = context.sites.main_place(time_by_site(context, {launches}));
  kernel.sizes = std::move(sizes);
  findings::sum_up_sizes(kernel);
  return kernel;
}

// One warning for each kind of fault, from the longest kernel that shows it.
std::vector<Diagnostic> counter_warnings(const std::vector<KernelResult>& kernels) {
  std::vector<Diagnostic> warnings;
  std::map<std::string, std::size_t> kernels_with;
  for (const auto& kernel : kernels) {
    std::set<std::string> ids;
    for (const auto& problem : kernel.counter_problems) ids.insert(problem.id);
    for (const auto& id : ids) ++kernels_with[id];
  }
  for (const auto& kernel : kernels) {
    for (const auto& [id, text] : kernel.counter_problems) {
      const auto count = kernels_with.extract(id);
      if (count.empty()) continue;
      const std::string where =
          kernels.size() == 1
              ? ""
              : fmt::format(
                    " ({} of {} kernels have such a fault; each one's detail lists its own.)",
                    count.mapped(), kernels.size());
      warnings.push_back({id, text + where});
    }
  }
  return warnings;
}

}  // namespace

Kernels summarise_kernels(const Context& context) {
  support::Progress progress("analysing kernels");
  std::vector<BudgetPart> parts(context.profile.launches.size(), BudgetPart::unknown);
  std::vector<KernelResult> kernels;
  auto groups = launches_by_kernel(context);
  for (auto& [key, launches] : groups) {
    progress.update(static_cast<double>(kernels.size()) / static_cast<double>(groups.size()));
    kernels.push_back(summarise_kernel(context, std::exchange(launches, {}), parts));
  }
  std::ranges::stable_sort(kernels, std::greater{}, &KernelResult::time_ns);
  for (Id id = 0; id < kernels.size(); ++id) {
    kernels[id].id = id;
    for (KernelResult& size : kernels[id].sizes) size.id = id;
  }
  auto warnings = counter_warnings(kernels);
  return {std::move(kernels), std::move(parts), std::move(warnings)};
}

}  // namespace memroof::analysis::summary
