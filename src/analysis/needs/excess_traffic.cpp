#include "analysis/needs/excess_traffic.hpp"

#include <fmt/format.h>

#include "analysis/needs/measured_waste.hpp"
#include "devices/properties.hpp"
#include "model/stencil/prediction.hpp"
#include "support/units.hpp"

namespace memroof::analysis::needs {
namespace {

using support::format_bytes;

constexpr double least_reduction_pct = 5;
constexpr double poor_efficiency_pct = 90;

std::string stencil_cause(model::Stencil stencil, const model::Machine& machine) {
  if (stencil.store_room == 0) stencil.store_room = machine.nontemporal_room();
  const model::SharedCache& l2 = machine.caches().front();  // the counters see what leaves it
  const model::CachePrediction level = predict(stencil, l2);
  const model::LayerCondition outermost = layer_conditions(stencil).back();
  const std::string room =
      fmt::format("keeping them takes {}, and {} is usable", format_bytes(outermost.need_bytes),
                  format_bytes(l2.usable_bytes));
  const std::string split = level.safe_split
                                ? fmt::format("sweep it in {} slabs along {}", *level.safe_split,
                                              stencil.split_axis() == 0 ? "x" : "y")
                                : "sweep it in tiles";
  if (level.loads > 1) {
    return fmt::format(
        "The stencil's {} do not stay in L2 until their last use: {}. The model predicts {:.1f}x "
        "the needed reads. To keep them, {}.",
        outermost.reuse, room, level.read_bytes / needed_read_bytes(stencil), split);
  }
  if (level.marginal) {
    return fmt::format(
        "The stencil's {} only just fit in L2: {}, so some are evicted early. Load in rising order "
        "of address, {}or {}.",
        outermost.reuse, room, stencil.store_room == 1 ? "make the stores non-temporal, " : "",
        split);
  }
  return fmt::format(
      "The stencil's {} fit in L2 ({}), so its size is not the cause. Check that {}s and "
      "loads follow the order of addresses, and that no other array is read.",
      outermost.reuse, room, machine.hardware().traits().block);
}

Cause cause_of(const Total& total, const KernelResult& kernel, const measure::DeviceMeter& meter) {
  const Efficiency& efficiency = kernel.efficiency;
  const bool measured = efficiency.method == Method::measured && kernel.footprint;
  const bool reads_too_much = efficiency.fetch_efficiency_pct.value_or(100) < poor_efficiency_pct;
  // Measured needs leave room for write-backs, which lower a write efficiency too.
  const double spare_bytes = measured ? total.cached_bytes(meter.hardware()) : 0;
  const double write_need = total.sum.write_bytes.value_or(0);
  const bool writes = efficiency.write_efficiency_pct.value_or(100) *
                          (spare_bytes > 0 ? 1 + spare_bytes / write_need : 1) <
                      poor_efficiency_pct;
  Cause cause;
  if ((!writes || reads_too_much) && measured) {
    cause = cause_of_excess_reads(kernel);
  } else if (!writes || reads_too_much) {
    const model::Machine machine(meter.hardware(), meter.ceilings());
    cause.text =
        total.uniform && total.sum.stencil && !machine.caches().empty()
            ? " " + stencil_cause(*total.sum.stencil, machine)
            : " Data is read again after it has left the cache, or lines are read for a few of "
              "their bytes: tile for reuse, and access neighbouring addresses together.";
  }
  if (writes)
    cause.text +=
        " Extra writes come from spilled registers, partial sums or partly written lines.";
  return cause;
}

}  // namespace

std::optional<Finding> excess_traffic(const Total& total, const std::optional<Traffic>& hbm,
                                      const KernelResult& kernel,
                                      const measure::DeviceMeter& meter) {
  const Efficiency& efficiency = kernel.efficiency;
  if (!(efficiency.traffic_reduction_pct >= least_reduction_pct)) return std::nullopt;
  const double excess_bytes = *hbm->bytes * *efficiency.traffic_reduction_pct / 100;
  if (excess_bytes <= hbm->error_bytes.value_or(0)) return std::nullopt;
  // A small call is charged with the instructions, arguments and write-backs of others.
  constexpr double least_excess_bytes = 1e6;
  const auto calls = static_cast<double>(total.calls);
  if (excess_bytes / calls < least_excess_bytes) return std::nullopt;

  std::string evidence =
      fmt::format("{} moved and {} needed a call", format_bytes(*hbm->bytes / calls),
                  format_bytes((total.sum.method == Method::measured ? total.sum.bytes
                                                                     : *hbm->bytes - excess_bytes) /
                               calls));
  if (const auto pct = efficiency.fetch_efficiency_pct)
    evidence += fmt::format("; fetch efficiency {:.1f}%", *pct);
  if (const auto pct = efficiency.write_efficiency_pct)
    evidence += fmt::format("; write efficiency {:.1f}%", *pct);
  const Cause cause = cause_of(total, kernel, meter);
  if (!cause.evidence.empty()) evidence = cause.evidence + "; " + evidence;
  return Finding{
      .id = "excess-traffic"_id,
      .text = fmt::format("HBM moves more than the kernel needs: {:.1f}% fewer bytes would make it "
                          "{:.2f}x as fast at the same bandwidth.{}",
                          *efficiency.traffic_reduction_pct, *efficiency.speedup_from_traffic,
                          cause.text),
      .evidence = evidence,
      .saved_bytes = excess_bytes,
      .figures = {{"calls", calls}, {"hbm_bytes", hbm->bytes}, {"excess_bytes", excess_bytes}}};
}

}  // namespace memroof::analysis::needs
