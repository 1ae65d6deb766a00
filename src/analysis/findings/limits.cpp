// Findings that follow from a kernel's bound and from how much of the GPU it fills.

#include <fmt/core.h>

#include <cmath>

#include "analysis/findings/rules.hpp"
#include "analysis/roofline/roofline.hpp"
#include "devices/properties.hpp"
#include "support/units.hpp"

namespace memroof::analysis::findings {
namespace {

using support::format_count;
using support::format_time;

// A call this short spends a tenth of its time or more on its fixed cost.
bool calls_are_brief(const Case& found) {
  return *found.kernel.time_ns / found.calls() < 10 * roofline::least_call_ns;
}

std::string calls_of(const Case& found) {
  const auto& kernel = found.kernel;
  return fmt::format("{} call{} of {}", format_count(kernel.calls), kernel.calls == 1 ? "" : "s",
                     format_time(*kernel.time_ns / found.calls()));
}

std::string calls_and_share(const Case& found) {
  const auto& roofs = found.kernel.roofline.roofs;
  if (roofs.empty() || roofs.front().error_pct >= roofs.front().pct) return calls_of(found);
  return fmt::format("{} at {}", calls_of(found), share_of(roofs.front()));
}

Finding launch_bound(const Case& found) {
  return {"launch-bound",
          "Calls are so short that starting and draining them takes most of their time. Fuse the "
          "kernel with a neighbour, or give each call more work.",
          calls_and_share(found), found.kernel.saving_ns.value_or(*found.kernel.time_ns)};
}

Finding latency_bound(const Case& found) {
  std::string evidence = calls_and_share(found) + ", its nearest roof";
  const auto wait = found.evidence.value(metrics::id::memory_wait_pct);
  if (wait && *wait <= 100) {
    evidence += fmt::format("; waves wait on memory for {:.0f}% of their time", *wait);
  }
  if (const auto used = found.evidence.value(metrics::id::occupancy_pct); used && *used <= 100) {
    evidence += fmt::format("; busy CUs fill {:.0f}% of their wave slots", *used);
  }
  constexpr double least_memory_wait_pct = 25;
  if (wait && *wait < least_memory_wait_pct) {
    return {"latency-bound",
            "No memory level is near its limit and waves seldom wait on memory, so other "
            "instructions (integer work, special functions, barriers) take the time. Moving fewer "
            "bytes will not help.",
            evidence, found.kernel.saving_ns};
  }
  if (calls_are_brief(found) && found.kernel.roofline.roofs.front().bound == Bound::hbm) {
    return {"latency-bound",
            "Calls move too little to hide the latency of starting them and of their first loads. "
            "Give each call more data, or overlap it with other work.",
            evidence, found.kernel.saving_ns};
  }
  return {
      "latency-bound",
      "No memory level and no pipe is near its limit, so the kernel mostly waits. Keep more loads "
      "in flight (wider loads, unrolling, more waves) and shorten chains of dependent operations.",
      evidence, found.kernel.saving_ns};
}

Finding unused_bandwidth(const Case& found) {
  return {"unused-bandwidth",
          calls_are_brief(found)
              ? "HBM is the nearest limit, but calls end too soon to hold its full rate. Merge "
                "them into longer calls, or overlap each with the next."
              : "HBM is the nearest limit, but the kernel does not saturate it. Keep more bytes "
                "in flight: wider loads, more independent loads a thread, or more resident waves.",
          calls_and_share(found), found.kernel.saving_ns};
}

Finding near_another_roof(const Case& found, Bound bound, bool saturated) {
  const auto saving_ns = saturated ? std::nullopt : found.kernel.saving_ns;
  if (bound == Bound::compute) {
    return {"compute-bound",
            "Arithmetic is the limit, so moving fewer bytes will not help. Do fewer operations, or "
            "use a narrower type or the matrix units.",
            calls_and_share(found), saving_ns};
  }
  const char* text = "The limit is LDS, not HBM. Keep reused values in registers.";
  if (bound == Bound::l2) {
    text =
        "L2 is the limit, not HBM. Reuse data nearer the cores: tile it through LDS or registers.";
  } else if (bound == Bound::l1) {
    text =
        "L1 is the limit, not HBM. Issue fewer and wider loads, and keep reused values in "
        "registers.";
  }
  return {fmt::format("{}-bound", name_of(bound)), text, calls_and_share(found), saving_ns};
}

std::optional<Finding> limit_unknown(const Case& found) {
  const auto& roofs = found.kernel.roofline.roofs;
  if (roofs.empty() || roofs.front().pct + roofs.front().error_pct >= 50) return std::nullopt;
  return Finding{"limit-unknown",
                 "The kernel is far from the roofs that were measured. Whether a cache, arithmetic "
                 "or latency limits it is unknown, so the saving may be out of reach. Find out "
                 "with 'memroof record --mode exact --kernel REGEX -- PROGRAM'.",
                 calls_and_share(found), found.kernel.saving_ns};
}

// Too few waves in all to fill the GPU, by the launch's shape alone.
std::string small_grid(const Case& found, const profile::Shape& shape) {
  constexpr double least_share_of_slots = 0.25;
  const auto units = found.hardware.fact(devices::property::compute_units);
  const auto product = [](const auto& size) {
    return static_cast<double>(size[0]) * static_cast<double>(size[1]) *
           static_cast<double>(size[2]);
  };
  const double blocks = product(shape.grid);
  if (!units || blocks == 0) return {};

  if (blocks <= *units / 2) {
    return fmt::format("{:.0f} block{} for {:.0f} CUs", blocks, blocks == 1 ? "" : "s", *units);
  }
  // Libraries fill the GPU with one large block a unit on purpose; only a missed roof shows a
  // fault.
  const auto wave_size = found.hardware.fact(devices::property::wave_size);
  const auto slots = found.hardware.fact(devices::property::waves_per_unit);
  if (found.kernel.bound != Bound::latency || !wave_size || !slots) return {};
  const double waves = blocks * std::ceil(product(shape.block) / *wave_size);
  if (waves == 0 || waves >= least_share_of_slots * *slots * *units) return {};
  return fmt::format("{:.0f} waves for {:.0f} slots on {:.0f} CUs", waves, *slots * *units, *units);
}

std::optional<Finding> low_occupancy(const Case& found, const profile::Shape& shape) {
  constexpr double least_occupancy_pct = 25;
  const auto occupancy = found.evidence.value(metrics::id::occupancy_pct);
  if (found.kernel.bound != Bound::latency || !occupancy || *occupancy >= least_occupancy_pct) {
    return std::nullopt;
  }
  std::string evidence = fmt::format("busy CUs fill {:.0f}% of their wave slots", *occupancy);
  if (shape.registers) evidence += fmt::format("; {} registers a thread", *shape.registers);
  if (shape.shared_bytes > 0U) {
    evidence += fmt::format("; {} of LDS a block", support::format_bytes(*shape.shared_bytes));
  }
  return Finding{"too-few-waves",
                 "Too few waves are resident to hide latency. Use fewer registers or less LDS a "
                 "block, or give each wave more work.",
                 evidence, found.kernel.saving_ns};
}

}  // namespace

std::optional<Finding> too_few_waves(const Case& found) {
  const KernelResult& kernel = found.kernel;
  if (found.near_a_roof() || kernel.bound == Bound::launch) return std::nullopt;
  const ShapeResult& longest = kernel.shapes.front();
  const std::string evidence = small_grid(found, longest.shape);
  if (evidence.empty()) return low_occupancy(found, longest.shape);
  auto saving_ns = longest.time_ns;
  if (saving_ns && kernel.saving_ns) *saving_ns *= *kernel.saving_ns / *kernel.time_ns;
  return Finding{"too-few-waves",
                 "The launch is too small to fill the GPU. Split the work into more blocks, batch "
                 "several problems, or run other kernels beside it.",
                 evidence, saving_ns};
}

std::optional<Finding> limit(const Case& found) {
  const KernelResult& kernel = found.kernel;
  if (!kernel.time_ns) return std::nullopt;
  if (!kernel.bound) return limit_unknown(found);
  if (kernel.bound == Bound::launch) return launch_bound(found);
  if (kernel.bound == Bound::latency) return latency_bound(found);
  const bool saturated = kernel.roofline.roofs.front().nearness() >= roofline::saturated_nearness;
  if (kernel.bound != Bound::hbm) return near_another_roof(found, *kernel.bound, saturated);
  return saturated ? std::nullopt : std::optional(unused_bandwidth(found));
}

}  // namespace memroof::analysis::findings
