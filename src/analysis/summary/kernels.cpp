#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <utility>

#include "analysis/findings/findings.hpp"
#include "analysis/measure/rates.hpp"
#include "analysis/needs/efficiency.hpp"
#include "analysis/roofline/roofline.hpp"
#include "analysis/summary/summaries.hpp"
#include "support/messages.hpp"
#include "support/pattern.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;
using Launches = std::span<const Id>;

bool is_collective(std::string_view name) {
  // In the function's own name, not in its template or parameter types.
  static const support::Pattern collective(
      R"((?i)^(?:[^<(]|\(anonymous namespace\))*\b(nccl|rccl|msccl|cross_device_reduce))");
  return collective.found_in(name);
}

// The selected launches, ordered so that those of one kernel name and device lie together, and
// within them those of one shape.
class KernelLaunches {
 public:
  struct Kernel {
    Launches all;
    std::vector<Launches> by_shape;
  };

  explicit KernelLaunches(const Subject& subject) {
    const auto& profile = subject.profile;
    std::map<std::string_view, Id> first_with_name;
    std::vector<Id> same_name(profile.kernels.size());
    for (Id id = 0; id < same_name.size(); ++id) {
      same_name[id] = first_with_name.emplace(profile.kernels[id].name, id).first->second;
    }
    const auto key_of = [&](Id row) {
      const auto& launch = profile.launches[row];
      return std::pair(std::pair(same_name.at(launch.kernel), launch.device), launch.shape);
    };
    // First the counts, then where the next launch goes.
    std::map<decltype(key_of(0)), std::size_t> places;
    for (Id row = 0; row < profile.launches.size(); ++row) {
      if (subject.work.launches[row]) ++places[key_of(row)];
    }
    rows_.resize(static_cast<std::size_t>(std::ranges::count(subject.work.launches, true)));
    std::size_t next = 0;
    std::optional<std::pair<Id, Id>> last_kernel;
    for (auto& [key, place] : places) {
      const Launches shape = Launches(rows_).subspan(next, place);
      if (std::exchange(last_kernel, key.first) != key.first) kernels_.push_back({shape.first(0)});
      kernels_.back().all = {kernels_.back().all.begin(), shape.end()};
      kernels_.back().by_shape.push_back(shape);
      place = std::exchange(next, next + shape.size());
    }
    for (Id row = 0; row < profile.launches.size(); ++row) {
      if (subject.work.launches[row]) rows_[places[key_of(row)]++] = row;
    }
  }
  KernelLaunches(const KernelLaunches&) = delete;
  KernelLaunches& operator=(const KernelLaunches&) = delete;

  [[nodiscard]] const std::vector<Kernel>& kernels() const { return kernels_; }

 private:
  std::vector<Id> rows_;
  std::vector<Kernel> kernels_;
};

measure::Evidence add_launch_totals(const Subject& subject, Launches launches,
                                    LaunchTotals& totals) {
  const auto& meter = subject.meters.device(subject.profile.launches[launches.front()].device);
  totals.calls = launches.size();
  totals.time_ns = subject.meters.time_ns(launches);
  explain_if_missing(totals.time_ns, totals.unknown, "time_ns", measure::no_times);

  auto [levels, evidence] = meter.measure(launches, totals.time_ns);
  for (const auto level : all_levels) {
    auto limits = limits_of(meter, level, levels[level], static_cast<double>(totals.calls));
    if (level != Level::hbm && levels[level].traffic) {
      limits.peak = evidence.peak(measure::level_metrics[level].total);  // at the counted clock
    }
    totals.traffic[level] = with_rates(std::move(levels[level]), totals.time_ns, limits)
                                .publish(fmt::format("traffic.{}", name_of(level)), totals.unknown);
  }
  return evidence;
}

void add_shapes(const Subject& subject, const std::vector<Launches>& by_shape,
                KernelResult& kernel) {
  for (const Launches rows : by_shape) {
    ShapeResult shape;
    shape.shape = subject.profile.shapes.at(subject.profile.launches[rows.front()].shape);
    if (by_shape.size() == 1) {
      static_cast<LaunchTotals&>(shape) = kernel;
    } else {
      add_launch_totals(subject, rows, shape);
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

KernelResult summarise_kernel(const Subject& subject, const KernelLaunches::Kernel& launches) {
  const auto& first = subject.profile.launches[launches.all.front()];
  const auto& meter = subject.meters.device(first.device);
  KernelResult kernel;
  kernel.name = subject.profile.kernels[first.kernel].name;
  kernel.mangled_name = subject.profile.kernels[first.kernel].mangled_name;
  kernel.device = first.device;
  kernel.vendor = meter.hardware().vendor;
  kernel.communication = is_collective(kernel.name);

  const measure::Evidence evidence = add_launch_totals(subject, launches.all, kernel);
  add_shapes(subject, launches.by_shape, kernel);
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
  const needs::KernelNeeds needed(subject.needs, subject.meters, launches.all);
  needed.add_compute_roof(evidence, kernel);
  roofline::add_bound(kernel);
  findings::add_findings(evidence, meter.hardware(), kernel);
  needed.add_efficiency(evidence, kernel);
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

void add_kernels(const Subject& subject, Result& result) {
  support::Progress progress("analysing kernels");
  const KernelLaunches index(subject);
  const auto& groups = index.kernels();
  for (const auto& launches : groups) {
    progress.update(static_cast<double>(result.kernels.size()) /
                    static_cast<double>(groups.size()));
    result.kernels.push_back(summarise_kernel(subject, launches));
  }
  std::ranges::stable_sort(result.kernels, std::greater{}, &KernelResult::time_ns);
  for (Id id = 0; id < result.kernels.size(); ++id) result.kernels[id].id = id;
  report_counter_problems(result);
}

}  // namespace memroof::analysis::summary
