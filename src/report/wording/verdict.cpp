#include "report/wording/verdict.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "report/wording/loop.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

using analysis::DeviceResult;
using analysis::has_rate;
using analysis::Traffic;
using View = Verdict::View;

std::string span_and_busy_share(const DeviceResult& device) {
  const double busy_pct = *device.window_ns > 0 ? 100 * *device.busy_ns / *device.window_ns : 100;
  return fmt::format("{}, busy for {} of it", time_cell(device.window_ns), format_pct(busy_pct));
}

std::vector<View> views_of(const analysis::Result& result, const DeviceResult& device) {
  using Basis = analysis::Verdict::Basis;
  constexpr double same_within = 0.005;
  const analysis::Verdict& chosen = device.verdict;
  std::vector<View> views;
  if (const auto* loop = result.main_loop(device.id); loop != nullptr && has_rate(chosen.hbm)) {
    views.push_back({loop->serialized ? "in the main loop's kernels" : "in the main loop",
                     *chosen.hbm,
                     fmt::format("{} to {}", time_cell(loop->from_ns), time_cell(loop->to_ns))});
  } else if (chosen.basis == Basis::window && has_rate(chosen.hbm)) {
    views.push_back({"in the chosen time", *chosen.hbm, time_cell(chosen.time_ns)});
  }
  if (device.window_ns && has_rate(device.hbm)) {
    views.push_back({"over the whole span", *device.hbm, span_and_busy_share(device)});
  }
  const bool same_again =
      device.window_ns && has_rate(device.hbm_in_kernels) && has_rate(device.hbm) &&
      std::abs(*device.hbm_in_kernels->bytes_per_s - *device.hbm->bytes_per_s) <=
          same_within * *device.hbm->bytes_per_s;
  if (has_rate(device.hbm_in_kernels) && (!same_again || chosen.basis == Basis::kernels)) {
    views.insert(
        chosen.basis == Basis::kernels ? views.begin() : views.end(),
        {"while kernels ran", *device.hbm_in_kernels,
         fmt::format("{} in {}", time_cell(device.kernel_ns), counted(device.launches, "launch"))});
  }
  if (same_again && chosen.basis == Basis::kernels) views.pop_back();
  return views;
}

std::string figure_of(const Traffic& hbm) {
  return hbm.pct_of_peak ? share_cell({}, hbm.pct_of_peak) : support::format_rate(*hbm.bytes_per_s);
}

std::string known_answer(const DeviceResult& device, const std::vector<View>& views) {
  const Traffic& first = views.front().hbm;
  std::string text = figure_of(first);
  if (first.pct_of_peak) {
    text += fmt::format(" ({} of {})", gigabytes_per_s_cell(first.bytes_per_s),
                        support::format_rate(*device.hbm_peak_bytes_per_s));
  }
  text += " " + views.front().when;
  if (device.verdict.basis <= analysis::Verdict::Basis::window)
    return text + pipes_clause(device.verdict.pipes);
  return views.size() > 1 ? fmt::format("{}, {} {}", text, figure_of(views[1].hbm), views[1].when)
                          : text;
}

std::string unknown_answer(const DeviceResult& device) {
  if (const auto& in_loop = device.verdict.hbm;
      device.verdict.step && in_loop && in_loop->least_pct_of_peak) {
    return fmt::format("at least {} in the main loop, from the part that was counted",
                       format_pct(in_loop->least_pct_of_peak));
  }
  const auto& hbm = device.hbm_in_kernels;
  if (!hbm || !hbm->least_bytes_per_s) return "unknown";
  return fmt::format(
      "at least {}{} while kernels ran, from {} alone",
      support::format_rate(*hbm->least_bytes_per_s),
      hbm->least_pct_of_peak ? " (" + format_pct(hbm->least_pct_of_peak) + " of peak)" : "",
      hbm->read_bytes ? "reads" : "writes");
}

std::string work_on(const DeviceResult& device) {
  std::string work = counted(device.launches, "launch");
  if (device.transfers > 0) work += " and " + counted(device.transfers, "transfer");
  if (!device.busy_ns) return work;
  return work + " in " +
         (device.window_ns ? span_and_busy_share(device) : time_cell(device.busy_ns));
}

std::string totals_sentence(const DeviceResult& device, bool unicode) {
  const Traffic& hbm = *device.hbm;
  const TrafficCells cells = traffic_cells({.graphics = unicode}, hbm);
  std::string text = fmt::format("The GPU read {} and wrote {} ({}",
                                 hbm.read_bytes ? cells.read.joined() : "an unknown amount",
                                 hbm.write_bytes ? cells.written.joined() : "an unknown amount",
                                 name_of(hbm.method));
  if (!hbm.read_bytes && !hbm.write_bytes) {
    text = fmt::format("The GPU moved {} ({}", bytes_cell(hbm.bytes), name_of(hbm.method));
  }
  if (hbm.coverage_pct < 99.5) {
    text += fmt::format(", scaled from {} of {}", format_pct(hbm.coverage_pct),
                        hbm.method == analysis::Method::counted ? "the launches" : "the time");
  }
  text += ")";
  constexpr double least_unattributed_share = 0.01;
  if (device.unattributed && hbm.bytes &&
      device.unattributed->bytes > least_unattributed_share * *hbm.bytes) {
    text += fmt::format(", of which {} moved outside traced work",
                        bytes_cell(device.unattributed->bytes));
  }
  return text + ".";
}

std::string peak_sentence(const DeviceResult& device) {
  if (!device.hbm_peak_bytes_per_s) {
    return sentence("The share of the peak is unknown: " +
                    std::string(device.hbm_peak_bytes_per_s.why()));
  }
  std::string text = "Source of the peak: " + device.peak_source;
  if (!device.peak_basis.empty()) text += " (" + device.peak_basis + ")";
  if (device.hbm_ceiling_bytes_per_s) {
    text += ". Measured ceiling: " + support::format_rate(*device.hbm_ceiling_bytes_per_s);
  }
  return text + ".";
}

std::string why_no_rate(const DeviceResult& device) {
  const auto& of_verdict = device.verdict.step ? device.verdict.hbm : device.hbm;
  for (const auto* hbm : {&of_verdict, &device.hbm}) {
    if (!*hbm) return std::string(hbm->why());
  }
  if (!of_verdict->bytes_per_s) return std::string(of_verdict->bytes_per_s.why());
  return "no kernel ran";
}

}  // namespace

Verdict verdict_on(const analysis::Result& result, const DeviceResult& device, bool unicode) {
  Verdict verdict{.device_name = device.name.empty() ? "Unnamed device" : device.name,
                  .work = work_on(device),
                  .views = views_of(result, device)};
  if (!device.arch.empty()) verdict.device_name += " (" + device.arch + ")";
  // Set-up's share must not pass for that of a loop whose own is unknown.
  if (device.verdict.step && !has_rate(device.verdict.hbm)) verdict.views.clear();
  const bool known = !verdict.views.empty();
  verdict.answer =
      fmt::format("{} bandwidth: {}", device.memory,
                  known ? known_answer(device, verdict.views) : unknown_answer(device));
  if (const auto pct = device.verdict.stated_pct_of_peak) {
    const std::string rate =
        known ? " (" + support::format_rate(*verdict.views.front().hbm.bytes_per_s) + ")" : "";
    verdict.answer = fmt::format("{} bandwidth: {}{} while kernels ran, as the input states",
                                 device.memory, format_pct(pct), rate);
  }
  verdict.loop = loop_lines(result, device);
  if (!known) {
    verdict.why_unknown = sentence(
        (device.verdict.stated_pct_of_peak ? "The bytes are unknown: " : "") + why_no_rate(device));
  }
  if (!known && device.verdict.step) return verdict;
  if (device.hbm) verdict.notes.push_back(totals_sentence(device, unicode));
  if (known && !device.verdict.stated_pct_of_peak) verdict.notes.push_back(peak_sentence(device));
  if (device.hbm && !device.hbm->note.empty()) verdict.notes.push_back(device.hbm->note);
  return verdict;
}

std::string selection_sentence(const analysis::Result& result) {
  const analysis::Filter& filter = result.filter;
  if (!filter.active() && result.profiled_stretches == 0) return {};
  std::vector<std::string> conditions;
  if (!filter.kernel.empty())
    conditions.push_back(fmt::format("kernels that match '{}'", filter.kernel));
  if (!filter.dispatches.empty()) {
    conditions.push_back(fmt::format("dispatch {}", fmt::join(filter.dispatches, ", ")));
  }
  if (!filter.range.empty()) conditions.push_back(fmt::format("range '{}'", filter.range));
  if (filter.from_ns) conditions.push_back("from " + time_cell(filter.from_ns));
  if (filter.to_ns) conditions.push_back("before " + time_cell(filter.to_ns));
  if (result.profiled_stretches > 0) {
    conditions.emplace_back(
        "between cudaProfilerStart and cudaProfilerStop (--whole-run takes all)");
  }
  std::uint64_t launches = 0;
  for (const auto& device : result.devices) launches += device.launches;
  return fmt::format("Selected {} of {}: {}.", support::format_count(launches),
                     counted(result.launches, "launch"), fmt::join(conditions, "; "));
}

}  // namespace memroof::report::text
