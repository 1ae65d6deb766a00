#include "analysis/measure/rates.hpp"

#include <fmt/format.h>

#include <limits>

namespace memroof::analysis::measure {
namespace {

std::optional<double> ceiling_of(const devices::Ceilings& ceilings, Level level,
                                 const Traffic& traffic, std::optional<double> calls) {
  if (level != Level::hbm || !traffic.read_bytes || traffic.bytes.value_or(0) <= 0) {
    return devices::level_ceiling(ceilings, level);
  }
  const double bytes_a_call = calls ? *traffic.bytes / *calls : std::numeric_limits<double>::max();
  return devices::hbm_ceiling(ceilings, *traffic.read_bytes / *traffic.bytes, bytes_a_call);
}

std::string_view cause_of_excess(const Traffic& traffic, const Limits& limits, double pct) {
  if (limits.hidden_cache) return "Infinity Cache served some of these bytes";
  if (traffic.upper_bound) return "the byte count is an upper bound";
  if (pct * (1 - traffic.error_bytes.value_or(0) / *traffic.bytes) <= 100) {
    return "the excess is within the estimate's error";
  }
  if (traffic.pct_of_peak.value_or(0) <= 100) {
    return "this work ran faster than the benchmark that measured the ceiling";
  }
  if (limits.peak->source == devices::PeakSource::declared) {
    return "--peak-bandwidth is lower than what the device delivered";
  }
  if (traffic.counted_in_ns &&
      *traffic.bytes / *traffic.counted_in_ns * 1e9 <= limits.peak->value) {
    return "the bytes were counted in a slower execution than the one that was timed";
  }
  return "the peak or the times are wrong for this device; see --device and --peak-bandwidth";
}

void explain_excess(Traffic& traffic, const Limits& limits) {
  const bool over_peak = traffic.pct_of_peak.value_or(0) > 100;
  if (!over_peak && traffic.pct_of_ceiling.value_or(0) <= 100) return;
  const double pct = over_peak ? *traffic.pct_of_peak : *traffic.pct_of_ceiling;
  traffic.excess_cause = cause_of_excess(traffic, limits, pct);
}

}  // namespace

Limits limits_of(const DeviceMeter& meter, Level level, const Known<Traffic>& measure,
                 std::optional<double> calls) {
  if (!measure) return {};
  const devices::Hardware& hardware = meter.hardware();
  Limits limits{.peak = Unknown(fmt::format("this device's {} peak is unknown",
                                            label_of(level, hardware.vendor)))};
  if (level == Level::hbm) {
    limits = {.peak = {hardware.hbm_peak, hardware.hbm_peak_unknown},
              .hidden_cache = hardware.has_infinity_cache};
  }
  if (meter.ceilings()) {
    limits.ceiling = ceiling_of(*meter.ceilings(), level, *measure, calls);
  }
  return limits;
}

Known<Traffic> with_rates(Known<Traffic> measure, std::optional<double> time_ns,
                          const Limits& limits) {
  if (!measure) return measure;
  Traffic& traffic = *measure;
  if (!traffic.bytes && time_ns > 0 && (traffic.read_bytes || traffic.write_bytes)) {
    traffic.least_bytes_per_s =
        traffic.read_bytes.value_or(traffic.write_bytes.value_or(0)) / *time_ns * 1e9;
    if (limits.peak && *traffic.least_bytes_per_s <= limits.peak->value) {
      traffic.least_pct_of_peak = 100 * *traffic.least_bytes_per_s / limits.peak->value;
    }
  }
  traffic.bytes_per_s = traffic.bytes / Known(time_ns > 0 ? time_ns : std::nullopt, no_times) * 1e9;
  traffic.pct_of_peak = 100 * traffic.bytes_per_s /
                        limits.peak.transform([](const auto& peak) { return peak.value; });
  traffic.pct_of_ceiling = 100 * traffic.bytes_per_s / Known(limits.ceiling, no_ceiling);
  explain_excess(traffic, limits);
  return measure;
}

Levels traffic_of(const DeviceMeter& meter, const Measurement& measurement,
                  std::optional<double> calls, std::optional<double> time_ns) {
  Levels traffic;
  for (const auto level : all_levels) {
    const Known<Traffic>& measure = measurement.levels[level];
    auto limits = limits_of(meter, level, measure, calls);
    if (level != Level::hbm && measure) {
      // This peak is at the counted clock.
      limits.peak = {measurement.evidence.peak(level_metrics[level].total), limits.peak.why()};
    }
    traffic[level] = with_rates(measure, time_ns, limits);
  }
  return traffic;
}

Known<Traffic> with_hbm_rates(const Known<Traffic>& measure, std::optional<double> time_ns,
                              const DeviceMeter& meter) {
  return with_rates(measure, time_ns, limits_of(meter, Level::hbm, measure));
}

}  // namespace memroof::analysis::measure
