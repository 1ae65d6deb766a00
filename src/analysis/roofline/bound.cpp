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

// "Latency" is what remains when every roof is far off, so all that matter must have been seen.
bool saw_every_roof(const KernelResult& kernel) {
  const Roofline& roofline = kernel.roofline;
  const bool saw_compute = roofline.roof(Bound::compute) != nullptr || kernel.flops.total;
  const bool saw_l2 = roofline.roof(Bound::l2) != nullptr;
  return saw_compute && saw_l2 && roofline.roof(Bound::hbm) != nullptr;
}

// HBM's measured ceiling falls with the size of a call, since the benchmark pays the same fixed
// cost. That cost is what fusing saves, so here a kernel is held against the full rate.
double nearness_to_full_rate(const KernelResult& kernel) {
  const auto& hbm = kernel.traffic[Level::hbm];
  double nearness = 0;
  for (const Roof& roof : kernel.roofline.roofs) {
    const bool by_size = roof.bound == Bound::hbm && roof.measured() && hbm->pct_of_peak;
    nearness =
        std::max(nearness, by_size ? *hbm->pct_of_peak / attainable_pct_of_peak : roof.nearness());
  }
  return nearness;
}

// The bound, or else why there is none.
std::pair<std::optional<Bound>, std::string_view> find_bound(const KernelResult& kernel) {
  if (kernel.communication) {
    return {std::nullopt, "a collective's time includes waiting for other GPUs"};
  }
  const auto& roofs = kernel.roofline.roofs;
  const bool vague = !roofs.empty() && roofs.front().error_pct > widest_useful_error_pct;
  const bool very_short =
      kernel.time_ns && *kernel.time_ns / static_cast<double>(kernel.calls) < very_short_call_ns;
  if (very_short && (vague || nearness_to_full_rate(kernel) < limiting_nearness))
    return {Bound::launch, ""};
  if (!roofs.empty() && !vague && roofs.front().nearness() >= limiting_nearness) {
    return {roofs.front().bound, ""};
  }
  if (!kernel.time_ns) return {std::nullopt, measure::no_times};
  const double call_ns = *kernel.time_ns / static_cast<double>(kernel.calls);
  if (vague) return {std::nullopt, "the error bar of its traffic is too wide to tell"};
  if (saw_every_roof(kernel)) return {call_ns < short_call_ns ? Bound::launch : Bound::latency, ""};
  return {std::nullopt, roofs.empty()
                            ? no_roofs
                            : "it is far from the roofs that were measured, and the others are "
                              "unknown; count them with 'memroof record --mode exact'"};
}

}  // namespace

void add_bound(KernelResult& kernel) {
  const auto [bound, why_not] = find_bound(kernel);
  kernel.bound = bound;
  if (!bound) kernel.unknown["bound"] = why_not;

  const auto& roofs = kernel.roofline.roofs;
  std::string_view no_saving;
  if (kernel.communication) {
    no_saving = why_not;
  } else if (!kernel.time_ns) {
    no_saving = measure::no_times;
  } else if (roofs.empty()) {
    no_saving = no_roofs;
  }
  if (!no_saving.empty()) {
    kernel.unknown["saving_ns"] = no_saving;
    kernel.unknown["efficiency.speedup_from_saturation"] = no_saving;
    return;
  }
  const double nearness = std::min(
      bound == Bound::launch ? nearness_to_full_rate(kernel) : roofs.front().nearness(), 1.0);
  kernel.saving_ns = *kernel.time_ns * (1 - nearness);
  if (roofs.front().pct > roofs.front().error_pct) {
    kernel.efficiency.speedup_from_saturation = 1 / nearness;
  } else {
    kernel.unknown["efficiency.speedup_from_saturation"] = "it moves too few bytes to tell";
  }
}

}  // namespace memroof::analysis::roofline
