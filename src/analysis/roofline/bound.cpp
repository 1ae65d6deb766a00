#include <algorithm>

#include "analysis/roofline/roofline.hpp"

namespace memroof::analysis::roofline {
namespace {

// Below the first, a call is mostly its fixed cost whatever it does. Below the second, it is if it
// comes near no roof.
constexpr double very_short_call_ns = 5'000;
constexpr double short_call_ns = 10'000;
constexpr double widest_useful_error_pct = 20;
constexpr std::string_view no_roofs =
    "neither its traffic nor its FLOPs could be compared with a peak";

constexpr double most_time_paging = 0.5;
constexpr double most_time_crowded = 0.3;

bool saw_hbm_and_compute(const KernelResult& kernel) {
  const Roofline& roofline = kernel.roofline;
  return (roofline.roof(Bound::compute) != nullptr || kernel.flops.total) &&
         roofline.roof(Bound::hbm) != nullptr;
}

// "Latency" is what remains when every roof is far off, so all that matter must have been seen.
bool saw_every_roof(const KernelResult& kernel) {
  return saw_hbm_and_compute(kernel) && kernel.roofline.roof(Bound::l2) != nullptr;
}

std::string_view why_roofs_are_missing(const KernelResult& kernel) {
  if (kernel.roofline.roofs.empty()) return no_roofs;
  return "it is not near a roof that was measured, so another may limit it; measure the others "
         "with 'memroof record --mode exact'";
}

// HBM's measured ceiling falls with the size of a call, since the benchmark pays the same fixed
// cost. That cost is what fusing saves, so here a kernel is held against the full rate.
double nearness_to_full_rate(const KernelResult& kernel) {
  const auto& hbm = kernel.traffic[Level::hbm];
  double nearness = 0;
  for (const Roof& roof : kernel.roofline.roofs) {
    const bool by_size = roof.bound == Bound::hbm && roof.measured() && hbm->pct_of_peak;
    nearness =
        std::max(nearness, by_size ? roof.sharers * *hbm->pct_of_peak / attainable_pct_of_peak
                                   : roof.nearness());
  }
  return nearness;
}

Known<Bound> find_bound(const KernelResult& kernel) {
  if (kernel.communication) {
    return Unknown("a collective's time includes waiting for other GPUs");
  }
  if (kernel.company.paging > most_time_paging) return Bound::migration;
  if (!kernel.phases.empty()) return Unknown("it goes through phases, each with its own limit");
  const auto& roofs = kernel.roofline.roofs;
  const bool vague = !roofs.empty() && roofs.front().error_pct > widest_useful_error_pct;
  const bool very_short =
      kernel.time_ns && *kernel.time_ns / static_cast<double>(kernel.calls) < very_short_call_ns;
  if (very_short && (vague || nearness_to_full_rate(kernel) < limiting_nearness))
    return Bound::launch;
  const double least_nearness = saw_hbm_and_compute(kernel) ? limiting_nearness : telling_nearness;
  if (!roofs.empty() && !vague && roofs.front().nearness() >= least_nearness) {
    return roofs.front().bound;
  }
  if (!kernel.time_ns) return Unknown(measure::no_times);
  const double call_ns = *kernel.time_ns / static_cast<double>(kernel.calls);
  if (vague) return Unknown("the error bar of its traffic is too wide to tell");
  if (!saw_every_roof(kernel)) return Unknown(why_roofs_are_missing(kernel));
  if (call_ns < short_call_ns) return Bound::launch;
  if (kernel.company.crowded > most_time_crowded) {
    return Unknown(
        "other kernels ran beside it, and may have used the bandwidth or the pipes that it did "
        "not");
  }
  return Bound::latency;
}

// The time to its nearest roof, where that is a saving that a user can have.
Known<double> saving_of(const KernelResult& kernel) {
  if (!kernel.bound) return kernel.bound.unknown();
  if (!kernel.time_ns) return kernel.time_ns;
  if (kernel.bound == Bound::migration) return Unknown("it is given in the page-migration finding");
  if (kernel.author == Author::library && !is_saturated(kernel)) {
    return Unknown(
        "a library's kernel cannot be tuned from outside, and the best rate for its problem is "
        "unknown");
  }
  if (kernel.bound == Bound::latency && kernel.author != Author::framework) {
    return Unknown("it is far below every roof, so none of them says how fast it could be");
  }
  if (kernel.roofline.roofs.empty())
    return std::min(*kernel.time_ns, least_call_ns * static_cast<double>(kernel.calls));
  return kernel.author == Author::library ? 0 : *kernel.time_ns * slack_of(kernel);
}

Known<double> speedup_from_saturation(const KernelResult& kernel) {
  const auto& roofs = kernel.roofline.roofs;
  if (!kernel.bound) return kernel.bound.unknown();
  if (!kernel.time_ns) return kernel.time_ns;
  if (roofs.empty()) return Unknown(no_roofs);
  if (roofs.front().pct <= roofs.front().error_pct)
    return Unknown("it moves too few bytes to tell");
  return 1 / (1 - slack_of(kernel));
}

}  // namespace

double slack_of(const KernelResult& kernel) {
  const auto& roofs = kernel.roofline.roofs;
  if (roofs.empty()) return 1;
  return 1 - std::min(kernel.bound == Bound::launch ? nearness_to_full_rate(kernel)
                                                    : roofs.front().nearness(),
                      1.0);
}

KernelResult with_bound(MeasuredKernel measured, Roofline roofline, std::vector<Phase> phases) {
  KernelResult kernel{std::move(measured)};
  kernel.roofline = std::move(roofline);
  kernel.phases = std::move(phases);
  kernel.bound = find_bound(kernel);
  kernel.saving_ns = saving_of(kernel);
  kernel.efficiency.speedup_from_saturation = speedup_from_saturation(kernel);
  return kernel;
}

}  // namespace memroof::analysis::roofline
