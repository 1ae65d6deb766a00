#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/summary/summaries.hpp"
#include "support/units.hpp"

namespace memroof::analysis::summary {
namespace {

using support::format_bytes;
using support::format_count;
using support::format_time;

// Several devices of one model would each say the same.
void say_once(std::vector<Diagnostic>& messages, const std::string& id, const std::string& text) {
  const auto same = [&](const Diagnostic& other) { return other.id == id && other.text == text; };
  if (std::ranges::none_of(messages, same)) messages.push_back({id, text});
}

std::string device_phrase(const Context& context, profile::Id device) {
  return context.profile.devices.size() > 1 ? fmt::format("device {}", device) : "the device";
}

void report_lost_samples(const Context& context, const std::vector<DeviceResult>& devices,
                         Messages& said) {
  profile::Loss lost{.id = "samples-lost"_id, .time_ns = 0};
  for (const auto& device : devices) {
    for (const auto& series : context.meters.device(device.id).series()) {
      lost.count += series.split().gaps().count;
      *lost.time_ns += series.split().gaps().time_ns;
    }
  }
  if (lost.count > 0) {
    lost.text = fmt::format(
        "Samples are missing for {}, in {} gap{}. That time is not taken as idle: totals are "
        "scaled from the rest, and state their coverage.",
        format_time(static_cast<double>(*lost.time_ns)), format_count(lost.count),
        lost.count == 1 ? "" : "s");
    std::erase_if(said.losses, [&](const auto& loss) { return loss.id == lost.id; });
    said.losses.push_back(lost);
    return;
  }
  constexpr double least_coverage_pct = 99;
  for (const auto& device : devices) {
    if (context.meters.device(device.id).series().empty() || !device.window_ns) continue;
    const double coverage_pct = device.hbm ? device.hbm->coverage_pct : 0;
    if (coverage_pct >= least_coverage_pct) continue;
    say_once(said.warnings, lost.id,
             fmt::format("Samples cover only {:.0f}% of the work on {}: sampling began late or "
                         "ended early.",
                         std::floor(coverage_pct), device_phrase(context, device.id)));
  }
}

void report_untraced_work(const measure::SampledSeries& series, bool anything_traced,
                          const std::string& device, Messages& said) {
  using attribution::Unattributed;
  constexpr double least_bytes = 100e6;
  constexpr double least_reads_outside_work = 1e9;
  constexpr double least_share = 0.01;
  const auto traffic_in = [&](const measure::Estimates& estimates) {
    return series.hbm(estimates).value_or(Traffic{});
  };
  const Traffic whole = traffic_in(series.in_whole());
  const double all = whole.bytes.value_or(0);
  // Outside the traced work only reads are a sign, since creating a context writes gigabytes.
  const double read =
      traffic_in(series.unattributed(&Unattributed::untraced)).read_bytes.value_or(0);
  double untraced = std::max(
      traffic_in(series.unattributed(&Unattributed::untraced_during_work)).bytes.value_or(0),
      read >= least_reads_outside_work ? read : 0);
  if (!anything_traced && whole.read_bytes >= least_bytes) untraced = *whole.read_bytes;
  if (untraced < least_bytes || untraced < least_share * all) return;
  say_once(said.warnings, "untraced-work"_id,
           fmt::format("Work that was not traced moved at least {} on {} ({:.0f}% of its traffic): "
                       "another program, or an API that is not traced.{}",
                       format_bytes(untraced), device, std::min(100.0, 100 * untraced / all),
                       anything_traced
                           ? " Whatever it moved during a kernel is counted as that kernel's."
                           : ""));
}

void report_untraced_work(const measure::CoarseSeries& series, const std::string& device,
                          Messages& said) {
  constexpr double least_bytes = 20e9;  // well above what making contexts writes
  constexpr double least_share = 0.05;
  const double untraced = series.untraced_bytes();
  const double all = series.in_whole().value_or(Traffic{}).bytes.value_or(0);
  if (untraced < least_bytes || untraced < least_share * all) return;
  say_once(said.warnings, "untraced-work"_id,
           fmt::format("{} moved on {} while no traced work ran: another program, or an API that "
                       "is not traced. Whatever it moved beside traced work counts as that work's.",
                       format_bytes(untraced), device));
}

// Kernels of different processes whose spans overlap, for traces that have no samples.
bool processes_overlap(const profile::Profile& profile, scope::WorkView work) {
  const auto process_of = [&](profile::Id row) { return profile.launches[row].process; };
  if (std::ranges::adjacent_find(work.launches, std::not_equal_to{}, process_of) ==
      work.launches.end()) {
    return false;
  }
  std::vector<const profile::Launch*> launches;
  for (const profile::Id row : work.launches) {
    const profile::Launch& launch = profile.launches[row];
    if (launch.timed() && scope::run_of(profile, launch).has_timeline) launches.push_back(&launch);
  }
  std::ranges::sort(launches, {}, &profile::Launch::start_ns);
  const profile::Launch* latest = nullptr;
  for (const auto* launch : launches) {
    if (latest && launch->start_ns < latest->end_ns && launch->process != latest->process) {
      return true;
    }
    if (!latest || launch->end_ns > latest->end_ns) latest = launch;
  }
  return false;
}

void report_preemption(const Context& context, profile::Id device, scope::WorkView work,
                       Messages& said) {
  const auto& all_series = context.meters.device(device).series();
  for (const auto& series : all_series) {
    const auto preemption = series.split().preemption();
    if (preemption.launches == 0) continue;
    say_once(said.warnings, "preemption"_id,
             fmt::format("Processes took turns on {}. Pre-emption inflates the recorded times of "
                         "{} launches by {} in all; kernel times here leave that out.",
                         device_phrase(context, device), format_count(preemption.launches),
                         format_time(static_cast<double>(preemption.time_ns))));
  }
  if (all_series.empty() && processes_overlap(context.profile, work)) {
    say_once(said.warnings, "preemption"_id,
             fmt::format("Kernels of several processes overlap on {}. If they took turns, "
                         "pre-emption inflates their times.",
                         device_phrase(context, device)));
  }
}

void report_foreign_ceilings(const measure::DeviceMeter& meter, Messages& said) {
  constexpr double tolerance = 0.05;
  const auto& ceilings = meter.ceilings();
  const auto& peak = meter.hardware().hbm_peak;
  if (!ceilings || !ceilings->hbm_peak_bytes_per_s || !peak) return;
  if (std::abs(*ceilings->hbm_peak_bytes_per_s / peak->value - 1) <= tolerance) return;
  say_once(said.warnings, "ceilings-of-another-device"_id,
           fmt::format("The ceilings were measured on '{}', whose peak is {}; this device's is {}. "
                       "Run 'memroof bench' on the device that was profiled.",
                       ceilings->device_name, support::format_rate(*ceilings->hbm_peak_bytes_per_s),
                       support::format_rate(peak->value)));
}

// CUPTI has no record of those kernels. A graph must be uploaded before a device can launch it.
void report_device_graphs(const profile::Profile& profile, Messages& said) {
  const auto uploads = [](const std::string& name) {
    return name.starts_with("cudaGraphUpload") || name.starts_with("cuGraphUpload");
  };
  if (std::ranges::none_of(profile.names, uploads)) return;
  say_once(said.warnings, "device-graphs"_id,
           "The program uploads a graph, as it must to launch it from the device. Kernels that are "
           "launched in that way are not traced: their time shows as idle, and their bytes as "
           "unattributed or as those of the kernels beside them.");
}

}  // namespace

Messages messages_on(const Context& context, const std::vector<DeviceResult>& devices) {
  Messages said{.losses = context.profile.losses};
  report_lost_samples(context, devices, said);
  for (const auto& loss : said.losses) {
    // The text of lost time has its figures. A count of 1 may be one event, such as a cut in a
    // file.
    const bool is_counted = !loss.time_ns && loss.count > 1;
    say_once(
        said.warnings, loss.id,
        is_counted ? fmt::format("{} Count: {}.", loss.text, format_count(loss.count)) : loss.text);
  }
  for (const auto& note : context.profile.notes) {
    say_once(note.warning ? said.warnings : said.notes, note.id, note.text);
  }
  report_device_graphs(context.profile, said);
  const auto work = scope::work_by_device(context.profile);
  const bool anything_traced = !context.work.empty();
  for (const auto& device : devices) {
    const measure::DeviceMeter& meter = context.meters.device(device.id);
    for (const auto& series : meter.series()) {
      report_untraced_work(series, anything_traced, device_phrase(context, device.id), said);
    }
    for (const auto& series : meter.coarse_series()) {
      report_untraced_work(series, device_phrase(context, device.id), said);
    }
    report_preemption(context, device.id, work[device.id], said);
    if (device.launches == 0 && device.transfers == 0) continue;
    for (const auto& [id, text] : meter.hardware().warnings) say_once(said.warnings, id, text);
    report_foreign_ceilings(meter, said);
  }
  said.shortfalls = shortfalls_of(context.profile, said.warnings);
  return said;
}

}  // namespace memroof::analysis::summary
