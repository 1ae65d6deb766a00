// Findings that follow from a kernel's bound and from how much of the GPU it fills.

#include <fmt/format.h>

#include <algorithm>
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
bool calls_are_brief(const RuleInput& input) {
  return *input.kernel.time_ns / input.calls() < 10 * roofline::least_call_ns;
}

std::string calls_of(const RuleInput& input) {
  const auto& kernel = input.kernel;
  return fmt::format("{} call{} of {}", format_count(kernel.calls), kernel.calls == 1 ? "" : "s",
                     format_time(*kernel.time_ns / input.calls()));
}

std::string calls_and_share(const RuleInput& input) {
  const auto& roofs = input.kernel.roofline.roofs;
  if (roofs.empty() || roofs.front().error_pct >= roofs.front().pct) return calls_of(input);
  return fmt::format("{} at {}", calls_of(input), share_of(roofs.front()));
}

std::string slots_filled(const RuleInput& input, double pct) {
  return fmt::format("busy {}s fill {:.0f}% of their {} slots", input.vendor().unit, pct,
                     input.vendor().wave);
}

Finding launch_bound(const RuleInput& input) {
  return {"launch-bound"_id,
          "Calls are so short that starting and draining them takes most of their time. Fuse the "
          "kernel with a neighbour, or give each call more work.",
          calls_and_share(input), input.kernel.saving_ns};
}

Finding latency_bound(const RuleInput& input) {
  std::string evidence = calls_and_share(input) + ", its nearest roof";
  const auto wait = input.evidence.value(metrics::id::memory_wait_pct);
  if (wait && *wait <= 100) {
    evidence +=
        fmt::format("; {}s wait on memory for {:.0f}% of their time", input.vendor().wave, *wait);
  }
  const auto used = input.evidence.value(metrics::id::occupancy_pct);
  if (used && *used <= 100) {
    evidence += "; " + slots_filled(input, *used);
  }
  const char* text =
      "No memory level and no pipe is near its limit, so the kernel mostly waits. Keep more loads "
      "in flight (wider loads, unrolling, more {wave}s) and shorten chains of dependent "
      "operations.";
  if (input.limited_by_instructions()) {
    text =
        "No memory level is near its limit and {wave}s seldom wait on memory, so other "
        "instructions (integer work, special functions, barriers) take the time. Moving fewer "
        "bytes will not help.";
  } else if (calls_are_brief(input) && input.kernel.roofline.roofs.front().bound == Bound::hbm) {
    text =
        "Each call moves too little data to hide the latency of its start and its first loads. "
        "Give each call more data, or overlap it with other work.";
  } else if (!wait) {
    text =
        "HBM, L2 and the pipes that were measured are all far from their limits. Waiting, L1 or "
        "special functions take the time: 'memroof record --mode exact --kernel REGEX -- PROGRAM' "
        "tells which.";
  }
  return {.id = "latency-bound"_id,
          .text = input.worded(text),
          .evidence = evidence,
          .open_question = true,
          .figures = input.figures({{"memory_wait_pct", wait}, {"occupancy_pct", used}})};
}

Finding unused_bandwidth(const RuleInput& input) {
  Finding finding{
      "unused-bandwidth"_id,
      input.worded(
          "HBM is the nearest limit, but the kernel does not saturate it. Keep more bytes "
          "in flight: wider loads, more independent loads a thread, or more resident {wave}s."),
      calls_and_share(input), input.kernel.saving_ns};
  const Traffic& hbm = *input.kernel.traffic[Level::hbm];
  if (calls_are_brief(input)) {
    finding.text =
        "HBM is the nearest limit, but each call ends before HBM reaches its full rate. Merge them "
        "into longer calls, or overlap each with the next.";
  } else if (!input.kernel.traffic[Level::l2] && hbm.read_bytes && hbm.write_bytes) {
    // Scattered accesses look the same at HBM, and only L2's traffic tells them apart.
    finding.text =
        "HBM is the nearest limit, but the kernel does not saturate it. Compare its bytes with the "
        "size of its arrays. If it moves far more, its accesses are scattered or repeated, and "
        "fixing that saves the most; 'memroof record --mode exact' shows which. If not, keep more "
        "bytes in flight.";
    finding.evidence += fmt::format("; each reads {} and writes {}",
                                    support::format_bytes(*hbm.read_bytes / input.calls()),
                                    support::format_bytes(*hbm.write_bytes / input.calls()));
  }
  return finding;
}

Finding near_another_roof(const RuleInput& input, Bound bound, bool saturated) {
  const auto saving_ns = saturated ? std::nullopt : std::optional<double>(input.kernel.saving_ns);
  if (bound == Bound::compute) {
    const bool on_matrix_units =
        std::ranges::any_of(input.kernel.roofline.roofs, &Roof::matrix_units);
    return {
        "compute-bound"_id,
        fmt::format(
            "Arithmetic is the limit, so moving fewer bytes will not help. Do fewer operations, or "
            "use a narrower type{}.",
            on_matrix_units ? "" : " or the matrix units"),
        calls_and_share(input), saving_ns};
  }
  const char* id = "lds-bound"_id;
  const char* text = "The limit is {lds}, not HBM. Keep reused values in registers.";
  if (bound == Bound::l2) {
    id = "l2-bound"_id;
    text =
        "L2 is the limit, not HBM. Reuse data nearer the cores: tile it through {lds} or "
        "registers.";
  } else if (bound == Bound::l1) {
    id = "l1-bound"_id;
    text =
        "L1 is the limit, not HBM. Issue fewer and wider loads, and keep reused values in "
        "registers.";
  }
  return {id, input.worded(text), calls_and_share(input), saving_ns};
}

std::optional<Finding> limit_unknown(const RuleInput& input) {
  const KernelResult& kernel = input.kernel;
  if (kernel.roofline.roofs.empty() || !kernel.phases.empty()) return std::nullopt;
  return Finding{.id = "limit-unknown"_id,
                 .text = fmt::format("The kernel's limit is unknown: {}.", kernel.bound.why()),
                 .evidence = calls_and_share(input),
                 .open_question = true};
}

// Advice on the code is of no use to someone who only calls it.
Finding in_callers_terms(Finding finding, const RuleInput& input) {
  const KernelResult& kernel = input.kernel;
  finding.saving_ns =
      kernel.author == Author::framework ? std::optional<double>(kernel.saving_ns) : std::nullopt;
  finding.open_question = false;
  if (kernel.author == Author::framework) {
    finding.text =
        kernel.bound == Bound::launch
            ? "These framework operators are so short that launching them takes most of their "
              "time. Fuse them, as torch.compile or a fused operator does, or give each call more "
              "work."
            : "These simple framework operators run below the roofs, which is usual for small, "
              "strided, broadcast or mixed-type tensors. Fuse them with their neighbours, as "
              "torch.compile or a fused operator does, or avoid the copies and casts among them.";
  } else if (kernel.bound == Bound::compute) {
    finding.text =
        "Arithmetic limits this library kernel, so moving fewer bytes will not help. Only fewer "
        "operations or a narrower type will.";
  } else {
    finding.text =
        "This library kernel stays below the roofs, and you cannot tune its code. A larger problem "
        "for each call, or another layout or algorithm, may suit it better.";
  }
  return finding;
}

Finding bound_finding(const RuleInput& input, bool saturated) {
  const Bound bound = *input.kernel.bound;
  if (bound == Bound::launch) return launch_bound(input);
  if (bound == Bound::latency) return latency_bound(input);
  return bound == Bound::hbm ? unused_bandwidth(input) : near_another_roof(input, bound, saturated);
}

double product_of(const auto& size) {
  return static_cast<double>(size[0]) * static_cast<double>(size[1]) * static_cast<double>(size[2]);
}

// Too few waves in all to fill the GPU, by the launch's shape alone.
std::string small_grid(const RuleInput& input, const profile::Shape& shape) {
  constexpr double least_share_of_slots = 0.25;
  const auto units = input.hardware.fact(devices::property::compute_units);
  const double blocks = product_of(shape.grid);
  if (!units || blocks == 0) return {};

  if (blocks <= *units / 2) {
    return fmt::format("{:.0f} block{} for {:.0f} {}s", blocks, blocks == 1 ? "" : "s", *units,
                       input.vendor().unit);
  }
  // Libraries fill the GPU with one large block a unit on purpose; only a missed roof shows a
  // fault.
  const auto wave_size = input.hardware.fact(devices::property::wave_size);
  const auto slots = input.hardware.fact(devices::property::waves_per_unit);
  if (input.kernel.bound != Bound::latency || !wave_size || !slots) return {};
  const double waves = blocks * std::ceil(product_of(shape.block) / *wave_size);
  if (waves == 0 || waves >= least_share_of_slots * *slots * *units) return {};
  return fmt::format("{:.0f} {}s for {:.0f} slots on {:.0f} {}s", waves, input.vendor().wave,
                     *slots * *units, *units, input.vendor().unit);
}

std::optional<Finding> low_occupancy(const RuleInput& input, const profile::Shape& shape) {
  constexpr double least_occupancy_pct = 25;
  const auto occupancy = input.evidence.value(metrics::id::occupancy_pct);
  if (input.kernel.bound != Bound::latency || !occupancy || *occupancy >= least_occupancy_pct) {
    return std::nullopt;
  }
  std::string evidence = slots_filled(input, *occupancy);
  if (shape.registers) evidence += fmt::format("; {} registers a thread", *shape.registers);
  if (shape.shared_bytes > 0U) {
    evidence += fmt::format("; {} of {} a block", support::format_bytes(*shape.shared_bytes),
                            input.vendor().lds);
  }
  return Finding{
      .id = "too-few-waves"_id,
      .text = input.worded(
          "Too few {wave}s are resident to hide latency. Use fewer registers or less {lds} a "
          "block, or give each {wave} more work."),
      .evidence = evidence,
      .saving_ns = input.time_to_roof_ns(),
      .figures = input.figures({{"occupancy_pct", occupancy}})};
}

}  // namespace

std::optional<Finding> too_few_waves(const RuleInput& input) {
  const KernelResult& kernel = input.kernel;
  if (input.near_a_roof() || kernel.bound == Bound::launch) return std::nullopt;
  const ShapeResult& longest = kernel.shapes.front();
  const std::string evidence = small_grid(input, longest.shape);
  if (evidence.empty()) return low_occupancy(input, longest.shape);
  // More blocks can at best put the idle units to work.
  const double blocks = product_of(longest.shape.grid);
  const double idle_share = 1 - blocks / *input.hardware.fact(devices::property::compute_units);
  const auto saving_ns =
      longest.time_ns * std::min(roofline::slack_of(kernel), idle_share >= 0.5 ? idle_share : 1);
  return Finding{"too-few-waves"_id,
                 "The launch is too small to fill the GPU. Split the work into more blocks, batch "
                 "several problems, or run other kernels beside it.",
                 evidence, saving_ns};
}

std::optional<Finding> limit(const RuleInput& input) {
  const KernelResult& kernel = input.kernel;
  if (!kernel.time_ns) return std::nullopt;
  if (!kernel.bound) return limit_unknown(input);
  const bool saturated = kernel.bound <= Bound::compute && roofline::is_saturated(kernel);
  if (saturated && kernel.bound == Bound::hbm) return std::nullopt;
  Finding finding = bound_finding(input, saturated);
  if (kernel.author == Author::user) return finding;
  if (saturated && kernel.bound != Bound::compute) return std::nullopt;
  return saturated && kernel.author == Author::framework
             ? finding
             : in_callers_terms(std::move(finding), input);
}

std::optional<Finding> several_phases(const RuleInput& input) {
  if (input.kernel.phases.empty()) return std::nullopt;
  std::string evidence;
  for (const Phase& phase : input.kernel.phases) {
    evidence += fmt::format("{}{} to {}", evidence.empty() ? "" : "; ", format_time(phase.from_ns),
                            format_time(phase.to_ns));
    if (phase.hbm && phase.hbm->pct_of_peak)
      evidence += fmt::format(" at {:.0f}% of HBM", *phase.hbm->pct_of_peak);
    if (phase.bound) evidence += fmt::format(", {}-bound", name_of(*phase.bound));
  }
  return Finding{"phases"_id,
                 "The kernel does one thing after another, so its mean rates describe none of its "
                 "phases. Give a phase's times to --from and --to to measure it alone.",
                 evidence};
}

}  // namespace memroof::analysis::findings
