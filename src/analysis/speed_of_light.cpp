#include "analysis/speed_of_light.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "metrics/chip.hpp"
#include "metrics/readings.hpp"

namespace memroof::analysis {
namespace {

std::string cause_of_excess(const metrics::Metric& metric, const metrics::Reading& reading,
                            const devices::Peak& peak) {
  if (peak.source == devices::PeakSource::declared) {
    return "The peak given with --peak-bandwidth is below what the kernel reached.";
  }
  if (!metric.over_peak.empty()) return metric.over_peak;
  if (reading.bound == metrics::Exactness::upper) return "The value is an upper bound.";
  if (peak.unconfirmed) return "The peak is unconfirmed, and seems too low.";
  if (reading.mixed_passes) return "Its counters come from different runs of the kernel.";
  return "The counters take in work from just outside the kernel's time, or the peak is not this "
         "device's (--device sets it).";
}

SpeedOfLightRow speed_of_light_row(const metrics::Readings& readings,
                                   const metrics::Metric& metric) {
  metrics::Reading reading = readings.get(metric.id);
  SpeedOfLightRow row{.id = metric.id,
                      .label = metric.label,
                      .unit = metric.unit,
                      .value = reading.value,
                      .unknown = std::move(reading.unknown),
                      .missing_counters = std::move(reading.missing_counters),
                      .chip_cannot_count = reading.chip_cannot_count,
                      .correction = fmt::format("{}", fmt::join(reading.corrections, " ")),
                      .caveats = std::move(reading.caveats)};
  const auto peak = readings.peak(metric.id);
  if (!peak) return row;
  row.peak = peak->value;
  row.peak_assumes_top_clock = peak->assumes_top_clock;
  if (!peak->basis.empty()) row.peak_source = peak->source;
  if (!row.value) return row;
  if (peak->unconfirmed) row.caveats.emplace_back("The peak is unconfirmed.");
  row.pct_of_peak =
      metric.unit == "%" && peak->value == 100 ? *row.value : 100 * *row.value / peak->value;
  if (*row.pct_of_peak > 100) row.over_peak_cause = cause_of_excess(metric, reading, *peak);
  return row;
}

}  // namespace

std::vector<SpeedOfLightRow> speed_of_light(const metrics::Readings& readings) {
  const metrics::Chip& chip = readings.chip();
  const auto has_value = [&](const std::string& id) { return readings.value(id).has_value(); };
  if (!readings.counted() || std::ranges::none_of(chip.speed_of_light, has_value)) return {};
  std::vector<SpeedOfLightRow> rows;
  for (const std::string& id : chip.speed_of_light) {
    const metrics::Metric* metric = chip.find(id);
    if (metric != nullptr && metric->exists())
      rows.push_back(speed_of_light_row(readings, *metric));
  }
  return rows;
}

}  // namespace memroof::analysis
