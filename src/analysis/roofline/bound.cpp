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
    "neither its traffic nor its FLOPs could be held against a peak";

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
  return "it is not near enough to the roofs that were measured to rule out the others; count "
         "them with 'memroof record --mode exact'";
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

// The bound, or else why there is none.
std::pair<std::optional<Bound>, std::string_view> find_bound(const KernelResult& kernel) {
  if (kernel.communication) {
    return {std::nullopt, "a collective's time includes waiting for other GPUs"};
  }
  if (kernel.company.paging > most_time_paging) return {Bound::migration, ""};
  if (!kernel.phases.empty())
    return {std::nullopt, "it goes through phases, each with its own limit"};
  const auto& roofs = kernel.roofline.roofs;
  const bool vague = !roofs.empty() && roofs.front().error_pct > widest_useful_error_pct;
  const bool very_short =
      kernel.time_ns && *kernel.time_ns / static_cast<double>(kernel.calls) < very_short_call_ns;
  if (very_short && (vague || nearness_to_full_rate(kernel) < limiting_nearness))
    return {Bound::launch, ""};
  const double least_nearness = saw_hbm_and_compute(kernel) ? limiting_nearness : telling_nearness;
  if (!roofs.empty() && !vague && roofs.front().nearness() >= least_nearness) {
    return {roofs.front().bound, ""};
  }
  if (!kernel.time_ns) return {std::nullopt, measure::no_times};
  const double call_ns = *kernel.time_ns / static_cast<double>(kernel.calls);
  if (vague) return {std::nullopt, "the error bar of its traffic is too wide to tell"};
  if (!saw_every_roof(kernel)) return {std::nullopt, why_roofs_are_missing(kernel)};
  if (call_ns < short_call_ns) return {Bound::launch, ""};
  if (kernel.company.crowded > most_time_crowded) {
    return {std::nullopt,
            "other kernels ran beside it, and may have held the roofs that it is far from"};
  }
  return {Bound::latency, ""};
}

// Empty if the time to its nearest roof is a saving that a user can have.
std::string_view why_no_saving(const KernelResult& kernel) {
  if (!kernel.time_ns) return measure::no_times;
  if (kernel.bound == Bound::migration) return "the page-migration finding holds it";
  if (kernel.author == Author::library && slack_of(kernel) > 1 - saturated_nearness) {
    return "its user cannot tune a library's kernel, and the best rate for its problem is unknown";
  }
  if (kernel.bound == Bound::latency && kernel.author != Author::framework) {
    return "it is far below every roof, so none of them says how fast it could be";
  }
  return {};
}

}  // namespace

double slack_of(const KernelResult& kernel) {
  const auto& roofs = kernel.roofline.roofs;
  if (roofs.empty()) return 1;
  return 1 - std::min(kernel.bound == Bound::launch ? nearness_to_full_rate(kernel)
                                                    : roofs.front().nearness(),
                      1.0);
}

void add_bound(KernelResult& kernel) {
  const auto [bound, why_not] = find_bound(kernel);
  kernel.bound = bound;
  if (!bound) kernel.unknown["bound"] = why_not;

  if (const auto no_saving = bound ? why_no_saving(kernel) : why_not; !no_saving.empty()) {
    kernel.unknown["saving_ns"] = no_saving;
  } else if (kernel.roofline.roofs.empty()) {
    kernel.saving_ns = std::min(*kernel.time_ns, least_call_ns * static_cast<double>(kernel.calls));
  } else {
    kernel.saving_ns = kernel.author == Author::library ? 0 : *kernel.time_ns * slack_of(kernel);
  }

  const auto& roofs = kernel.roofline.roofs;
  std::string_view no_speedup;
  if (!bound) {
    no_speedup = why_not;
  } else if (!kernel.time_ns || roofs.empty()) {
    no_speedup = kernel.time_ns ? no_roofs : measure::no_times;
  } else if (roofs.front().pct <= roofs.front().error_pct) {
    no_speedup = "it moves too few bytes to tell";
  } else {
    kernel.efficiency.speedup_from_saturation = 1 / (1 - slack_of(kernel));
  }
  if (!no_speedup.empty()) kernel.unknown["efficiency.speedup_from_saturation"] = no_speedup;
}

}  // namespace memroof::analysis::roofline
