// Which time the first line of a report is about.

#include <algorithm>
#include <cmath>

#include "analysis/summary/phases.hpp"

namespace memroof::analysis::summary {
namespace {

Unknowns reasons_under(const Unknowns& all, std::string_view key, std::string_view new_key) {
  Unknowns reasons;
  for (const auto& [path, why] : all) {
    if (path.starts_with(key) && (path.size() == key.size() || path[key.size()] == '.'))
      reasons[std::string(new_key).append(path.substr(key.size()))] = why;
  }
  return reasons;
}

Verdict on_loop(const Result& result, std::size_t position) {
  const StepResult& step = result.steps[position];
  Verdict verdict{Verdict::Basis::loop, position,
                  step.loop->time_ns(), step.loop->hbm,
                  step.loop->pipes,     reasons_under(step.unknown, "loop_hbm", "hbm")};
  verdict.unknown.merge(reasons_under(step.unknown, "loop_pipes", "pipes"));
  return verdict;
}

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
  Verdict verdict{Verdict::Basis::window,      std::nullopt,  window.length_ns(),
                  judged->traffic[Level::hbm], judged->pipes, reasons_of_device(*judged)};
  verdict.unknown.erase("bound");
  return verdict;
}

// A span that is mostly idle holds compilation or set-up, or the kernels that a filter left out.
Verdict on_all_work(const Context& context, const DeviceResult& device) {
  constexpr double least_share_busy = 0.5;
  const auto has_rate = [](const std::optional<Traffic>& hbm) { return hbm && hbm->bytes_per_s; };
  const bool mostly_idle =
      device.window_ns && device.busy_ns < least_share_busy * *device.window_ns;
  const bool span_misleads =
      context.filter.names_kernels() || (mostly_idle && !context.filter.whole_run);
  const bool span = device.window_ns && has_rate(device.hbm) &&
                    !(span_misleads && has_rate(device.hbm_in_kernels));
  Verdict verdict{.basis = span ? Verdict::Basis::span : Verdict::Basis::kernels,
                  .time_ns = span ? device.window_ns : device.kernel_ns,
                  .hbm = span ? device.hbm : device.hbm_in_kernels,
                  .unknown = reasons_under(device.unknown, span ? "hbm" : "hbm_in_kernels", "hbm")};
  for (const char* key : {"pipes.tensor_pct", "pipes.issue_pct", "pipes.fp64_pct"})
    verdict.unknown[key] = "they are given for a loop, a window and each kernel";
  explain_if_missing(verdict.time_ns, verdict.unknown, "time_ns", measure::no_times);
  return verdict;
}

std::string_view why_no_main_loop(const Context& context, const DeviceResult& device) {
  const Filter& filter = context.filter;
  if (filter.whole_run || filter.names_kernels() || filter.has_window())
    return "the options ask for all the selected work";
  if (std::ranges::count(context.loops, device.id, &loops::Loop::device) > 0)
    return "no one loop holds most of the work";
  if (!context.profile.runs[context.profile.devices[device.id].run].has_timeline)
    return "the input has no timeline";
  return "no loop was found among the launches";
}

}  // namespace

void add_verdicts(const Context& context, Result& result) {
  const scope::WorkSet all =
      context.filter.has_window() ? context.work.in_time_order(context.profile) : scope::WorkSet();
  const scope::Split work(context.profile, all, &profile::Work::device);
  for (DeviceResult& device : result.devices) {
    if (device.verdict.step) {
      device.verdict = on_loop(result, *device.verdict.step);
      continue;
    }
    const auto window = on_window(context, device, work[device.id]);
    device.verdict = window ? *window : on_all_work(context, device);
    device.verdict.unknown["step"] = why_no_main_loop(context, device);
  }
}

}  // namespace memroof::analysis::summary
