#include <fmt/core.h>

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
#include "analysis/summary/sizes.hpp"
#include "analysis/summary/summaries.hpp"
#include "support/messages.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;
using Launches = std::span<const Id>;

// The selected launches of each kernel name and device.
std::vector<std::vector<Id>> launches_by_kernel(const Context& context) {
  const auto& profile = context.profile;
  std::map<std::string_view, Id> first_with_name;
  std::vector<Id> same_name(profile.kernels.size());
  for (Id id = 0; id < same_name.size(); ++id) {
    same_name[id] = first_with_name.emplace(profile.kernels[id].name, id).first->second;
  }
  const auto key_of = [&](Id row) {
    return std::pair(same_name.at(profile.launches[row].kernel), profile.launches[row].device);
  };
  // First the counts, then the kernel's place.
  std::map<std::pair<Id, Id>, std::size_t> places;
  for (Id row = 0; row < profile.launches.size(); ++row) {
    if (context.work.launches[row]) ++places[key_of(row)];
  }
  std::vector<std::vector<Id>> kernels;
  for (auto& [key, place] : places) {
    const std::size_t count = std::exchange(place, kernels.size());
    kernels.emplace_back().reserve(count);
  }
  for (Id row = 0; row < profile.launches.size(); ++row) {
    if (context.work.launches[row]) kernels[places[key_of(row)]].push_back(row);
  }
  return kernels;
}

measure::Measurement add_launch_totals(const Context& context, Launches launches,
                                       LaunchTotals& totals) {
  const auto& meter = context.meters.device(context.profile.launches[launches.front()].device);
  totals.calls = launches.size();
  totals.time_ns = context.meters.time_ns(launches);
  explain_if_missing(totals.time_ns, totals.unknown, "time_ns", measure::no_times);

  measure::Measurement measurement = meter.measure(launches, totals.time_ns);
  add_traffic(meter, measurement, static_cast<double>(totals.calls), totals);
  return measurement;
}

// A size needs only the times of its shapes, to tell which is the longest.
void add_shapes(const Context& context, Launches launches, bool with_traffic,
                KernelResult& kernel) {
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
      add_launch_totals(context, rows, shape);
    } else {
      shape.calls = rows.size();
      shape.time_ns = context.meters.time_ns(rows);
    }
    kernel.shapes.push_back(std::move(shape));
  }
  // Findings speak of the first shape, so the input's order must not settle a tie.
  std::ranges::sort(kernel.shapes, [](const ShapeResult& a, const ShapeResult& b) {
    return a.time_ns != b.time_ns ? a.time_ns > b.time_ns : a.shape < b.shape;
  });
}

// The views of the whole chip come from the raw counters, and must agree with the kernel's traffic.
void show_capped_writes(const measure::Evidence& evidence, KernelResult& kernel) {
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
  for (auto& [key, reason] : kernel.unknown) {
    if (key.starts_with("flops.") || key.starts_with("pipes.") ||
        (!kernel.communication && (key == "bound" || key == "saving_ns") && !kernel.bound)) {
      reason = why;
    }
  }
}

enum class Role : std::uint8_t { whole, size, both };

KernelResult summarise(const Context& context, Launches launches, Role role) {
  const auto& first = context.profile.launches[launches.front()];
  const auto& meter = context.meters.device(first.device);
  KernelResult kernel;
  kernel.name = context.profile.kernels[first.kernel].name;
  kernel.mangled_name = context.profile.kernels[first.kernel].mangled_name;
  kernel.device = first.device;
  kernel.vendor = meter.hardware().vendor;
  kernel.communication = is_collective(kernel.name);
  kernel.author = author_of(kernel.name);
  kernel.company = context.crowding.company_of(launches);

  const measure::Measurement measurement = add_launch_totals(context, launches, kernel);
  const measure::Evidence& evidence = measurement.evidence;
  add_shapes(context, launches, role != Role::size, kernel);
  explain_if_missing(!kernel.mangled_name.empty(), kernel.unknown, "mangled_name",
                     "the input does not give it");
  kernel.speed_of_light = speed_of_light(evidence.main());
  kernel.memory_chart = memory_chart(evidence.main());
  show_capped_writes(evidence, kernel);
  for (const auto& [id, text] : evidence.main().problems()) {
    kernel.counter_problems.push_back({id, text});
  }
  roofline::add_flops(evidence, kernel);
  roofline::add_roofs(evidence, meter, kernel);
  const needs::KernelNeeds needed(context.needs, context.meters, launches);
  needed.add_compute_roof(evidence, kernel);
  if (role != Role::whole) kernel.phases = phases_of(context, launches, kernel);
  roofline::add_bound(kernel);
  blame_missing_counts(measurement.why_uncounted, kernel);
  findings::add_findings(evidence, meter.hardware(), kernel);
  needed.add_efficiency(evidence, kernel);
  findings::discount_overlap(kernel);
  return kernel;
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

KernelResult summarise_kernel(const Context& context, Launches launches,
                              std::vector<BudgetPart>& parts) {
  std::vector<KernelResult> sizes;
  for (const bool set_up : {false, true}) {
    std::vector<Id> rows;
    std::ranges::copy_if(launches, std::back_inserter(rows),
                         [&](Id row) { return context.focus.work.launches[row] != set_up; });
    if (rows.empty()) continue;
    for (const std::vector<Id>& like : split_by_size(context, std::move(rows))) {
      sizes.push_back(
          summarise(context, like, like.size() == launches.size() ? Role::both : Role::size));
      sizes.back().set_up = set_up;
      for (const Id row : like) parts[row] = budget_part_of(sizes.back());
    }
  }
  std::ranges::stable_sort(sizes, std::greater{}, &KernelResult::time_ns);
  KernelResult kernel =
      sizes.size() == 1 ? sizes.front() : summarise(context, launches, Role::whole);
  kernel.sizes = std::move(sizes);
  findings::sum_up_sizes(kernel);
  return kernel;
}

// One warning for each kind of fault, from the longest kernel that shows it.
void report_counter_problems(Result& result) {
  std::map<std::string, std::size_t> kernels_with;
  for (const auto& kernel : result.kernels) {
    std::set<std::string> ids;
    for (const auto& problem : kernel.counter_problems) ids.insert(problem.id);
    for (const auto& id : ids) ++kernels_with[id];
  }
  for (const auto& kernel : result.kernels) {
    for (const auto& [id, text] : kernel.counter_problems) {
      const auto count = kernels_with.extract(id);
      if (count.empty()) continue;
      const std::string where =
          result.kernels.size() == 1
              ? ""
              : fmt::format(
                    " ({} of {} kernels have such a fault; each one's detail lists its own.)",
                    count.mapped(), result.kernels.size());
      result.warnings.push_back({id, text + where});
    }
  }
}

}  // namespace

std::vector<BudgetPart> add_kernels(const Context& context, Result& result) {
  support::Progress progress("analysing kernels");
  std::vector<BudgetPart> parts(context.profile.launches.size(), BudgetPart::unknown);
  std::vector<std::vector<Id>> groups = launches_by_kernel(context);
  for (std::vector<Id>& launches : groups) {
    progress.update(static_cast<double>(result.kernels.size()) /
                    static_cast<double>(groups.size()));
    result.kernels.push_back(summarise_kernel(context, std::exchange(launches, {}), parts));
  }
  std::ranges::stable_sort(result.kernels, std::greater{}, &KernelResult::time_ns);
  for (Id id = 0; id < result.kernels.size(); ++id) {
    result.kernels[id].id = id;
    for (KernelResult& size : result.kernels[id].sizes) size.id = id;
  }
  report_counter_problems(result);
  return parts;
}

}  // namespace memroof::analysis::summary
