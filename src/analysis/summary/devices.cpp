#include <algorithm>

#include "analysis/measure/rates.hpp"
#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {
namespace {

using measure::DeviceMeter;
using measure::with_hbm_rates;

// A filter by time keeps all the work of its stretch; the others leave gaps that hold other work.
bool selects_a_whole_stretch(const Context& context) {
  return !context.filter.names_kernels() && context.filter.range.empty() &&
         context.work.profiled_stretches <= 1;
}

void describe_hardware(const DeviceMeter& meter, DeviceResult& device) {
  const devices::Hardware& hardware = meter.hardware();
  device.name = hardware.name;
  device.arch = hardware.arch;
  device.memory = hardware.memory_name();
  if (hardware.hbm_peak) {
    device.hbm_peak_bytes_per_s = hardware.hbm_peak->value;
    device.peak_source = to_string(hardware.hbm_peak->source);
    device.peak_basis = hardware.hbm_peak->basis;
  } else {
    device.hbm_peak_bytes_per_s = Unknown(hardware.hbm_peak_unknown);
  }
  device.hbm_ceiling_bytes_per_s = {
      meter.ceilings() ? level_ceiling(*meter.ceilings(), Level::hbm) : std::nullopt,
      measure::no_ceiling};
}

void describe_kernel_time(const Context& context, scope::WorkView work, DeviceResult& device) {
  const scope::WorkView kernels{.launches = work.launches};
  if (kernels.empty()) {
    device.kernel_ns = Unknown("no kernel was selected here");
    device.hbm_in_kernels = device.kernel_ns.unknown();
    return;
  }
  const auto extent = scope::extent_of(context.profile, kernels);
  device.kernel_ns = extent ? extent->busy_ns : context.meters.time_ns(kernels);
  const auto mixed = context.meters.hbm(device.id, kernels);
  device.hbm_in_kernels =
      with_hbm_rates(mixed.hbm, mixed.partial_ns ? mixed.partial_ns : device.kernel_ns,
                     context.meters.device(device.id));
}

Known<Traffic> unattributed_in(const Context& context, scope::WorkView work,
                               const measure::Sampled& window) {
  const measure::SampledSeries& series = *window.series;
  auto rest = series.unattributed(&attribution::Unattributed::during_work);
  const auto traced = series.split().estimate(work);
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (context.filter.has_window() || context.work.profiled_stretches > 0) {
      rest[i].total = std::max(0.0, window.estimates[i].total - traced[i].total);
    }
    rest[i].error = traced[i].error;
    rest[i].coverage = window.estimates[i].coverage;
  }
  return series.hbm(rest);
}

std::optional<SteadyPart> steady_part_of(const Context& context, profile::Id device,
                                         scope::WorkView work) {
  constexpr std::size_t least_launches = 1000;
  constexpr std::size_t enough_launches = 100'000;
  std::vector<std::int64_t> starts;
  const std::size_t stride = 1 + work.launches.size() / enough_launches;
  for (std::size_t i = 0; i < work.launches.size(); i += stride) {
    const auto& launch = context.profile.launches[work.launches[i]];
    if (launch.timed()) starts.push_back(launch.start_ns);
  }
  if (starts.size() < least_launches) return std::nullopt;
  const auto start_of = [&](std::size_t position) {
    std::ranges::nth_element(starts, starts.begin() + static_cast<std::ptrdiff_t>(position));
    return starts[position];
  };
  const std::int64_t from = start_of(starts.size() / 20);
  const std::int64_t to = start_of(starts.size() - starts.size() / 20);
  const DeviceMeter& meter = context.meters.device(device);
  const auto sampled = meter.sample(from, to);
  if (!sampled) return std::nullopt;
  const auto hbm = with_hbm_rates(sampled->series->hbm(sampled->estimates),
                                  static_cast<double>(to - from), meter);
  if (!hbm) return std::nullopt;
  const auto& first = context.profile.launches[work.launches.front()];
  const std::int64_t origin = scope::run_of(context.profile, first).clock_origin_ns;
  return SteadyPart{static_cast<double>(from - origin), static_cast<double>(to - origin), *hbm};
}

// The traffic of a device whose samples do not give it outright.
Known<Traffic> traced_hbm(const Context& context, scope::WorkView work,
                          const DeviceResult& device) {
  const DeviceMeter& meter = context.meters.device(device.id);
  if (work.empty() && device.window_ns && !meter.coarse_series().empty()) {
    return with_hbm_rates(meter.coarse_series().front().in_whole(), device.window_ns, meter);
  }
  if (work.empty()) return Unknown(scope::no_work);
  const auto mixed = context.meters.hbm(device.id, work);
  const bool counted = mixed.hbm && mixed.hbm->method == Method::counted;
  std::optional<double> time_ns =
      counted ? device.kernel_ns : device.busy_ns;  // counters miss copies
  if (device.window_ns) time_ns = device.window_ns;
  if (mixed.partial_ns) time_ns = mixed.partial_ns;
  return with_hbm_rates(mixed.hbm, time_ns, meter);
}

// With nothing traced, the samples still say what the device moved.
std::optional<scope::Extent> sampled_extent(const Context& context, profile::Id device) {
  if (context.filter.active() || context.work.profiled_stretches > 0) return std::nullopt;
  for (const auto& series : context.profile.sample_series) {
    if (series.device != device || series.size() == 0) continue;
    return scope::Extent{.first_ns = series.start_ns.front(), .last_ns = series.end_ns.back()};
  }
  return std::nullopt;
}

DeviceResult summarise_device(const Context& context, profile::Id id, scope::WorkView work) {
  const DeviceMeter& meter = context.meters.device(id);
  DeviceResult device{.id = id,
                      .launches = context.meters.calls(work.launches),
                      .transfers = work.transfers.size(),
                      .steady = Unknown("it takes an unbroken stretch of 1,000 sampled launches")};
  describe_hardware(meter, device);
  describe_kernel_time(context, work, device);

  const auto extent =
      work.empty() ? sampled_extent(context, id) : scope::extent_of(context.profile, work);
  set_window(context, work, extent, device);
  if (extent) device.launch_gaps_ns = extent->launch_gaps_ns;
  device.idle_ns = device.window_ns - device.busy_ns;
  device.transfer_only_ns =
      device.window_ns ? device.busy_ns - device.kernel_ns.value_or(0) : device.window_ns;

  const bool whole = selects_a_whole_stretch(context);
  const auto window =
      extent && whole ? meter.sample(extent->first_ns, extent->last_ns) : std::nullopt;
  if (!window) {
    device.hbm = traced_hbm(context, work, device);
    device.unattributed = Unknown(whole || meter.series().empty()
                                      ? "only samples show the traffic outside traced work"
                                      : "the filter leaves other traced work in the window");
    if (!meter.coarse_series().empty()) {
      device.unattributed = Unknown("NVML's GPM cannot tell traced work from other work");
    }
    return device;
  }
  device.hbm = with_hbm_rates(window->series->hbm(window->estimates), device.window_ns, meter);
  const auto rest = work.empty() ? window->series->hbm(window->estimates)
                                 : unattributed_in(context, work, *window);
  device.unattributed = with_hbm_rates(rest, device.window_ns, meter);
  device.steady = {steady_part_of(context, id, work), device.steady.why()};
  return device;
}

}  // namespace

std::vector<DeviceResult> summarise_devices(const Context& context) {
  const scope::WorkSet all = context.work.in_time_order(context.profile);
  const scope::Split work(context.profile, all, &profile::Work::device);
  std::vector<DeviceResult> devices;
  devices.reserve(context.profile.devices.size());
  for (profile::Id id = 0; id < context.profile.devices.size(); ++id)
    devices.push_back(summarise_device(context, id, work[id]));
  return devices;
}

}  // namespace memroof::analysis::summary
