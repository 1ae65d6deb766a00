// Which time the first line of a report is about.

#include <algorithm>
#include <cmath>

#include "analysis/summary/phases.hpp"

namespace memroof::analysis::summary {
namespace {

// The samples between --from and --to, as far as the selected work reaches.
std::optional<Verdict> on_window(const Context& context, const DeviceResult& device,
                                 scope::WorkView work) {
  const Filter& filter = context.filter;
  if (!filter.has_window() || filter.names_kernels() || !filter.range.empty()) return std::nullopt;
  const auto extent = scope::extent_of(context.profile, work);
  if (!extent) return std::nullopt;
  const std::int64_t origin_ns =
      context.profile.runs[context.profile.devices[device.id].run].clock_origin_ns;
  const auto clamped = [&](std::optional<double> offset_ns,
                           std::int64_t otherwise_ns) -> std::int64_t {
    if (!offset_ns) return otherwise_ns;
    return origin_ns +
           std::llround(std::clamp(*offset_ns, static_cast<double>(extent->first_ns - origin_ns),
                                   static_cast<double>(extent->last_ns - origin_ns)));
  };
  const Interval window{clamped(filter.from_ns, extent->first_ns),
                        clamped(filter.to_ns, extent->last_ns)};
  const auto judged = judge_times(context.meters.device(device.id), {window});
  if (!judged || !judged->traffic[Level::hbm]) return std::nullopt;
  return Verdict{.basis = Verdict::Basis::window,
                 .time_ns = window.length_ns(),
                 .hbm = judged->traffic[Level::hbm],
                 .pipes = judged->pipes};
}

// A span that is mostly idle holds compilation or set-up, or the kernels that a filter left out.
Verdict on_all_work(const Context& context, const DeviceResult& device) {
  constexpr double least_share_busy = 0.5;
  const bool mostly_idle =
      device.window_ns && device.busy_ns < least_share_busy * *device.window_ns;
  const bool span_misleads =
      context.filter.names_kernels() || (mostly_idle && !context.filter.whole_run);
  const bool span = device.window_ns && has_rate(device.hbm) &&
                    !(span_misleads && has_rate(device.hbm_in_kernels));
  return {.basis = span ? Verdict::Basis::span : Verdict::Basis::kernels,
          .time_ns = (span ? device.window_ns : device.kernel_ns).or_because(measure::no_times),
          .hbm = span ? device.hbm : device.hbm_in_kernels,
          .pipes = Pipes::all(Unknown("they are given for a loop, a window and each kernel"))};
}

std::string_view why_no_main_loop(const Context& context, const DeviceResult& device) {
  if (!context.filter.seeks_main_loop()) return "the options ask for all the selected work";
  if (std::ranges::count(context.loops, device.id, &loops::Loop::device) > 0)
    return "no one loop holds most of the work";
  if (!context.profile.runs[context.profile.devices[device.id].run].has_timeline)
    return "the input has no timeline";
  return "no loop was found among the launches";
}

}  // namespace

std::optional<double> stated_share(const std::vector<KernelResult>& kernels,
                                   const DeviceResult& device) {
  if (device.verdict.step || (device.verdict.hbm && device.verdict.hbm->pct_of_peak))
    return std::nullopt;
  double time_ns = 0;
  double weighted = 0;
  for (const KernelResult& kernel : kernels) {
    if (kernel.device != device.id) continue;
    const Roof* roof = kernel.roofline.roof(Bound::hbm);
    if (roof == nullptr || roof->limit || !kernel.time_ns) return std::nullopt;
    time_ns += *kernel.time_ns;
    weighted += *kernel.time_ns * roof->pct;
  }
  return time_ns > 0 ? std::optional(weighted / time_ns) : std::nullopt;
}

std::vector<DeviceResult> with_verdicts(std::vector<DeviceResult> devices, const Context& context,
                                        const StepsAndLoops& steps) {
  const scope::WorkSet all =
      context.filter.has_window() ? context.work.in_time_order(context.profile) : scope::WorkSet();
  const scope::Split work(context.profile, all, &profile::Work::device);
  for (DeviceResult& device : devices) {
    if (const auto main = steps.main_loops[device.id]) {
      const LoopResult& loop = *steps.results[*main].loop;
      device.verdict = {Verdict::Basis::loop, *main, loop.time_ns(), loop.hbm, loop.pipes};
      continue;
    }
    const auto window = on_window(context, device, work[device.id]);
    device.verdict = window ? *window : on_all_work(context, device);
    device.verdict.step = Unknown(why_no_main_loop(context, device));
  }
  return devices;
}

}  // namespace memroof::analysis::summary
