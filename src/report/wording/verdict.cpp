#include "report/wording/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

using analysis::DeviceResult;
using analysis::Traffic;
using View = Verdict::View;

bool has_rate(const std::optional<Traffic>& traffic) { return traffic && traffic->bytes_per_s; }

std::string span_and_busy_share(const DeviceResult& device) {
  const double busy_pct = *device.window_ns > 0 ? 100 * *device.busy_ns / *device.window_ns : 100;
  return fmt::format("{}, busy for {} of it", time_cell(device.window_ns), format_pct(busy_pct));
}

// The steps that repeat and hold most of the work; failing that, the middle of a long run.
std::optional<View> steady_view(const analysis::Result& result, const DeviceResult& device) {
  constexpr std::uint64_t least_steps = 3;
  constexpr double least_share_of_kernel_time = 0.25;
  const bool shared = std::ranges::count_if(result.processes, has_work) > 1 &&
                      std::ranges::count_if(result.devices, has_work) <= 1;
  for (const auto& step : result.steps) {
    if (shared) break;  // one process's steps are only a part
    if (step.device != device.id || step.steady_count < least_steps) continue;
    if (!has_rate(step.steady_hbm)) continue;
    if (step.time_ns < least_share_of_kernel_time * device.kernel_ns.value_or(0)) continue;
    return View{"in steady steps", *step.steady_hbm,
                fmt::format("{} x {}: {}", support::format_count(step.steady_count),
                            time_cell(step.median_ns), support::printable(step.name))};
  }
  constexpr double most_of_the_span = 0.8;
  const auto& steady = device.steady;
  if (!steady || !steady->hbm.bytes_per_s) return std::nullopt;
  if (steady->to_ns - steady->from_ns > most_of_the_span * *device.window_ns) return std::nullopt;
  return View{"in the main phase", steady->hbm,
              fmt::format("{} to {}, the middle 90% of launches", time_cell(steady->from_ns),
                          time_cell(steady->to_ns))};
}

std::vector<View> views_of(const analysis::Result& result, const DeviceResult& device) {
  constexpr double same_within = 0.005;
  std::vector<View> views;
  if (auto steady = steady_view(result, device)) views.push_back(std::move(*steady));
  if (device.window_ns && has_rate(device.hbm)) {
    views.push_back({"over the whole span", *device.hbm, span_and_busy_share(device)});
  }
  const bool same_again =
      !views.empty() && has_rate(device.hbm_in_kernels) && has_rate(device.hbm) &&
      device.window_ns &&
      std::abs(*device.hbm_in_kernels->bytes_per_s - *device.hbm->bytes_per_s) <=
          same_within * *device.hbm->bytes_per_s;
  if (has_rate(device.hbm_in_kernels) && !same_again) {
    // With the other kernels filtered out, the span is mostly their time.
    const auto place = result.filter.names_kernels() ? views.begin() : views.end();
    views.insert(place, {"while kernels ran", *device.hbm_in_kernels,
                         fmt::format("{} in {}", time_cell(device.kernel_ns),
                                     counted(device.launches, "launch"))});
  }
  return views;
}

std::string known_answer(const DeviceResult& device, const std::vector<View>& views) {
  const auto figure = [&](const Traffic& hbm) {
    return hbm.pct_of_peak ? share_cell({}, hbm.pct_of_peak)
                           : support::format_rate(*hbm.bytes_per_s);
  };
  const Traffic& first = views.front().hbm;
  std::string text = figure(first);
  if (first.pct_of_peak) {
    text += fmt::format(" ({} of {})", gigabytes_per_s_cell(first.bytes_per_s),
                        support::format_rate(*device.hbm_peak_bytes_per_s));
  }
  text += " " + views.front().when;
  if (views.size() > 1) text += fmt::format(", {} {}", figure(views[1].hbm), views[1].when);
  return text;
}

std::string unknown_answer(const DeviceResult& device) {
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
  std::string text = fmt::format(
      "Read {} and wrote {} ({}", hbm.read_bytes ? cells.read.joined() : "an unknown amount",
      hbm.write_bytes ? cells.written.joined() : "an unknown amount", name_of(hbm.method));
  if (!hbm.read_bytes && !hbm.write_bytes) {
    text = fmt::format("Moved {} ({}", bytes_cell(hbm.bytes), name_of(hbm.method));
  }
  if (hbm.coverage_pct < 99.5) {
    text += fmt::format(", scaled from {} of {}", format_pct(hbm.coverage_pct),
                        hbm.method == analysis::Method::counted ? "the launches" : "the time");
  }
  text += ")";
  constexpr double least_unattributed_share = 0.01;
  if (device.unattributed && hbm.bytes &&
      device.unattributed->bytes > least_unattributed_share * *hbm.bytes) {
    text += fmt::format("; {} of it outside traced work", bytes_cell(device.unattributed->bytes));
  }
  return text + ".";
}

std::string peak_sentence(const DeviceResult& device) {
  if (!device.hbm_peak_bytes_per_s) {
    return sentence("No share of peak: " + device.unknown.at("hbm_peak_bytes_per_s"));
  }
  std::string text = "Source of the peak: " + device.peak_source;
  if (!device.peak_basis.empty()) text += " (" + device.peak_basis + ")";
  if (device.hbm_ceiling_bytes_per_s) {
    text += ". Measured ceiling: " + support::format_rate(*device.hbm_ceiling_bytes_per_s);
  }
  return text + ".";
}

std::string why_no_rate(const DeviceResult& device) {
  for (const char* key : {"hbm", "hbm.bytes_per_s"}) {
    if (device.unknown.contains(key)) return device.unknown.at(key);
  }
  return "no kernel ran";
}

}  // namespace

Verdict verdict_on(const analysis::Result& result, const DeviceResult& device, bool unicode) {
  Verdict verdict{.device_name = device.name.empty() ? "Unnamed device" : device.name,
                  .work = work_on(device),
                  .views = views_of(result, device)};
  if (!device.arch.empty()) verdict.device_name += " (" + device.arch + ")";
  const bool known = !verdict.views.empty();
  verdict.answer =
      "HBM bandwidth: " + (known ? known_answer(device, verdict.views) : unknown_answer(device));
  if (!known) verdict.why_unknown = sentence(why_no_rate(device));
  if (device.hbm) verdict.notes.push_back(totals_sentence(device, unicode));
  if (known) verdict.notes.push_back(peak_sentence(device));
  if (device.hbm && !device.hbm->note.empty()) verdict.notes.push_back(device.hbm->note);
  return verdict;
}

std::string selection_sentence(const analysis::Result& result) {
  const analysis::Filter& filter = result.filter;
  if (!filter.active()) return {};
  std::vector<std::string> conditions;
  if (!filter.kernel.empty())
    conditions.push_back(fmt::format("kernels that match '{}'", filter.kernel));
  if (!filter.dispatches.empty()) {
    conditions.push_back(fmt::format("dispatch {}", fmt::join(filter.dispatches, ", ")));
  }
  if (!filter.range.empty()) conditions.push_back(fmt::format("range '{}'", filter.range));
  if (filter.from_ns) conditions.push_back("from " + time_cell(filter.from_ns));
  if (filter.to_ns) conditions.push_back("before " + time_cell(filter.to_ns));
  std::uint64_t launches = 0;
  for (const auto& device : result.devices) launches += device.launches;
  return fmt::format("Selected {} of {}: {}.", support::format_count(launches),
                     counted(result.launches, "launch"), fmt::join(conditions, "; "));
}

}  // namespace memroof::report::text
