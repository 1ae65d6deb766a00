
#include <algorithm>
#include <cmath>

#include "analysis/roofline/roofline.hpp"

namespace memroof::analysis::roofline {
namespace {

std::optional<Roof> memory_roof(Level level, const MeasuredKernel& kernel,
                                const measure::Evidence& evidence,
                                const measure::DeviceMeter& meter) {
  const auto& traffic = kernel.traffic[level];
  if (!traffic || (!traffic->pct_of_peak && !traffic->pct_of_ceiling)) return std::nullopt;
  if (traffic->bytes == 0 && level != Level::hbm) return std::nullopt;
  // A benchmark measures payload, and AMD's L1 counts lookups: only the peak is in the same terms.
  const bool lookups = level == Level::l1 && traffic->upper_bound && traffic->pct_of_peak;
  const bool measured = traffic->pct_of_ceiling && !lookups;
  Roof roof{.bound = bound_at[level],
            .label = std::string(label_of(level, kernel.vendor)),
            .source = devices::PeakSource::measured,
            .pct = measured ? *traffic->pct_of_ceiling : *traffic->pct_of_peak};
  if (!measured) {
    const auto peak = level == Level::hbm ? meter.hardware().hbm_peak
                                          : evidence.peak(measure::level_metrics[level].total);
    roof.source = peak->source;
    roof.limit = peak->value;
  }
  if (roof.pct > 0) {
    roof.limit = *traffic->bytes_per_s / roof.pct * 100;
    roof.error_pct = roof.pct * traffic->error_bytes.value_or(0) / *traffic->bytes;
  }
  if (roof.pct > 100) roof.excess_cause = traffic->excess_cause;
  return roof;
}

// A pipe's busy cycles are arithmetic as FLOPs are, and hold at any clock and for any type.
void add_pipe_roofs(const measure::Evidence& evidence, std::vector<Roof>& roofs) {
  namespace id = metrics::id;
  constexpr double same_within_pct = 10;
  const std::array<std::pair<std::string_view, const char*>, 4> pipes{
      {{id::matrix_busy_pct, "tensor pipe"},
       {id::fp64_busy_pct, "FP64 pipe"},
       {id::fma_busy_pct, "FMA pipe"},
       {id::issue_pct, "instruction issue"}}};
  std::optional<Roof> busiest;
  for (const auto& [metric, label] : pipes) {
    const auto pct = evidence.value(metric);
    if (!pct || (busiest && *pct <= busiest->pct)) continue;
    busiest = {.bound = Bound::compute,
               .label = label,
               .pct = *pct,
               .error_pct = std::max(0.0, evidence.error(metric)),
               .excess_cause =
                   *pct > 100
                       ? "it is an estimate, or its counters come from passes of different lengths"
                       : "",
               .matrix_units = metric == id::matrix_busy_pct};
  }
  // A roof in FLOPs says more, so it stands where it says about the same.
  const auto says_the_same = [&](const Roof& roof) {
    return roof.bound == Bound::compute && busiest->pct < roof.pct + same_within_pct;
  };
  if (busiest && std::ranges::none_of(roofs, says_the_same)) roofs.push_back(*busiest);
}

// NVIDIA counts the pipe of loads and stores as compute and as memory. Where it is the busiest of
// both, the two shares are equal, and L1 is the limit.
bool busiest_pipe_loads_and_stores(const measure::Evidence& evidence) {
  const auto compute = evidence.value(metrics::id::compute_busy_pct);
  const auto memory = evidence.value(metrics::id::memory_busy_pct);
  return compute && memory && std::abs(*compute - *memory) < 0.015 &&
         *compute >= limiting_nearness * attainable_pct_of_peak &&
         evidence.value(metrics::id::l1_busy_pct) > *compute - 1;
}

// The vendor's busy shares also see limits that bytes and FLOPs do not: tag lookups, integer work.
// But they run high beside any real limit (NVIDIA's L2 is 93% busy in a plain copy), so each must
// stand well clear of the roofs that are already known.
void add_busy_shares(const measure::Evidence& evidence, const MeasuredKernel& kernel,
                     std::vector<Roof>& roofs) {
  struct Share {
    std::string_view metric;
    Bound bound;
    std::string_view label;
  };
  constexpr std::array shares{Share{metrics::id::hbm_busy_pct, Bound::hbm, "HBM"},
                              Share{metrics::id::compute_busy_pct, Bound::compute, "busiest pipe"},
                              Share{metrics::id::l2_busy_pct, Bound::l2, "busiest L2 unit"},
                              Share{metrics::id::l1_busy_pct, Bound::l1, "busiest L1 unit"}};
  constexpr double least_lead_pct = 20;
  for (const auto& [metric, bound, label] : shares) {
    const auto pct = evidence.value(metric);
    if (!pct || (bound == Bound::compute && busiest_pipe_loads_and_stores(evidence))) continue;
    const auto outweighs = [&](const Roof& roof) {
      const bool same_part = roof.bound == bound;
      if (bound == Bound::hbm) return same_part;
      const bool would_displace =
          roof.nearness() >= limiting_nearness && *pct / attainable_pct_of_peak > roof.nearness();
      return (same_part || would_displace) && *pct < roof.pct + least_lead_pct;
    };
    const bool idle_pipes = bound == Bound::compute && kernel.flops.total && *pct < least_lead_pct;
    if (idle_pipes || std::ranges::any_of(roofs, outweighs)) continue;
    roofs.push_back(
        {.bound = bound,
         .label = std::string(label),
         .pct = *pct,
         .excess_cause = *pct > 100 ? "its counters come from passes of different lengths" : "",
         .of_busiest_unit = bound != Bound::hbm});
  }
}

}  // namespace

Roofline with_intensities(Roofline roofline, const MeasuredKernel& kernel) {
  roofline.flops_per_s = kernel.flops.total / kernel.time_ns * 1e9;
  for (const auto level : all_levels) {
    const auto& traffic = kernel.traffic[level];
    Known<double> bytes = Unknown("the traffic at this level is unknown");
    if (traffic && traffic->bytes) bytes = traffic->bytes;
    if (bytes && *bytes <= 0) bytes = Unknown("no bytes moved at this level");
    roofline.intensity[level] = kernel.flops.total.or_because("the FLOPs are unknown") / bytes;
  }
  return roofline;
}

Roofline roofline_of(const MeasuredKernel& kernel, const measure::Evidence& evidence,
                     const measure::DeviceMeter& meter) {
  Roofline roofline = with_intensities({}, kernel);
  if (kernel.time_ns) roofline.roofs = compute_roofs(evidence, meter, *kernel.time_ns);
  for (const auto level : all_levels) {
    if (auto roof = memory_roof(level, kernel, evidence, meter))
      roofline.roofs.push_back(std::move(*roof));
  }
  add_pipe_roofs(evidence, roofline.roofs);
  add_busy_shares(evidence, kernel, roofline.roofs);
  // A share that was counted in a replay is that of a launch that had the GPU to itself.
  for (Roof& roof : roofline.roofs) {
    if (roof.limit || evidence.method(metrics::id::hbm_bytes) != Method::counted)
      roof.sharers = kernel.company.sharers;
  }
  sort_roofs(roofline);
  return roofline;
}

void sort_roofs(Roofline& roofline) {
  constexpr double clear_lead = 0.15;
  const auto is_cache = [](const Roof& roof) { return roof.bound < Bound::hbm; };
  const bool other_limit = std::ranges::any_of(roofline.roofs, [&](const Roof& roof) {
    return !is_cache(roof) && roof.nearness() >= limiting_nearness;
  });
  std::ranges::stable_sort(roofline.roofs, std::greater{}, [&](const Roof& roof) {
    return roof.nearness() - (other_limit && is_cache(roof) ? clear_lead : 0);
  });
}

Pipes pipes_in(const measure::Evidence& evidence) {
  return {evidence.known(metrics::id::matrix_busy_pct), evidence.known(metrics::id::issue_pct),
          evidence.known(metrics::id::fp64_busy_pct)};
}

}  // namespace memroof::analysis::roofline
