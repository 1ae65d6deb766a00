#include "analysis/measure/device_meter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "devices/ceilings_file.hpp"
#include "metrics/identify.hpp"
#include "support/units.hpp"

namespace memroof::analysis::measure {
namespace {

template <typename Estimator>
std::optional<Sampled> best_covered(const std::vector<SampledSeries>& all, Estimator estimator) {
  std::optional<Sampled> best;
  double best_coverage = 0;
  for (const auto& series : all) {
    Estimates estimates = estimator(series);
    if (estimates.empty() || estimates.front().coverage <= best_coverage) continue;
    best_coverage = estimates.front().coverage;
    best = Sampled{&series, std::move(estimates)};
  }
  return best;
}

}  // namespace

std::optional<devices::Ceilings> ceilings_for(const profile::Device& device,
                                              const Options& options) {
  if (options.ceilings || device.ceilings.empty()) return options.ceilings;
  return devices::ceilings_from_json(device.ceilings, "the ceilings stored in the input");
}

DeviceMeter::DeviceMeter(const profile::Profile& profile, profile::Id device, scope::WorkView work,
                         const Options& options, const metrics::Catalog& catalog,
                         const DeviceMeter* other)
    : profile_(&profile),
      hardware_(
          metrics::identify(catalog, profile, device, {options.device, options.peak_bytes_per_s})),
      ceilings_(ceilings_for(profile.devices[device], options)),
      evaluator_(catalog, hardware_, profile, other != nullptr ? &other->evaluator_ : nullptr) {
  for (const auto& series : profile.sample_series) {
    if (series.device != device || series.size() == 0) continue;
    if (CoarseSeries::can_read(series)) {
      coarse_series_.emplace_back(profile, series, work);
    } else {
      series_.emplace_back(profile, series, evaluator_, hardware_, work);
    }
  }
  if (ceilings_) set_aside_impossible_ceilings();
  replays_ =
      std::ranges::any_of(work.launches, [&](auto row) { return profile.launches[row].replayed; });
}

// A benchmark that beats a cache's peak was served by a nearer cache.
void DeviceMeter::set_aside_impossible_ceilings() {
  constexpr double tolerance = 1.05;
  for (const auto level : {Level::lds, Level::l1, Level::l2}) {
    const auto ceiling = level_ceiling(*ceilings_, level);
    const auto peak = evaluator_.peak(level_metrics[level].total);
    if (!ceiling || !peak || *ceiling <= tolerance * peak->value) continue;
    std::erase_if(ceilings_->levels, [&](const auto& row) { return row.level == level; });
    hardware_.warnings.push_back(
        {"ceiling-above-peak"_id,
         fmt::format("The measured {} ceiling of {} is above the theoretical peak of {}, so the "
                     "peak is used. Check that the ceilings are this device's, or measure them "
                     "again with 'memroof bench'.",
                     label_of(level, hardware_.vendor), support::format_rate(*ceiling),
                     support::format_rate(peak->value))});
  }
}

Known<Traffic> DeviceMeter::counted(const metrics::Readings& readings, Level level) const {
  Known<Traffic> measure = level_in(readings, level);
  if (level != Level::hbm || !replays_ || !measure) return measure;
  // Restoring memory between replays leaves megabytes dirty in L2, which the kernel then evicts.
  // They would swamp a small kernel, and be multiplied by all its other calls.
  Traffic& hbm = *measure;
  const auto own_writes = readings.value(metrics::id::l2_write_bytes);
  if (!own_writes || !hbm.bytes || hbm.write_bytes <= own_writes) return measure;
  *hbm.bytes -= *hbm.write_bytes - *own_writes;
  hbm.write_bytes = *own_writes;
  add_note(hbm,
           "HBM writes are capped at what a kernel wrote to L2; the counter also holds the "
           "write-backs that replay causes.");
  return measure;
}

std::optional<Sampled> DeviceMeter::sample(scope::WorkView work) const {
  return best_covered(series_, [&](const auto& series) { return series.split().estimate(work); });
}

std::optional<Sampled> DeviceMeter::sample(std::int64_t from_ns, std::int64_t to_ns) const {
  return best_covered(series_, [&](const auto& one) { return one.in_window(from_ns, to_ns); });
}

std::string DeviceMeter::why_uncounted(std::span<const profile::Id> launches) const {
  const auto in_graph = [&](profile::Id row) { return profile_->launches[row].graph != 0; };
  const auto& settings = scope::run_of(*profile_, profile_->launches[launches.front()]).settings;
  const bool exact = settings.contains("mode") && settings.at("mode") == "exact";
  if (exact && std::ranges::all_of(launches, in_graph)) {
    return "it ran only inside a graph, where exact mode cannot count; the default mode measures "
           "it there, or launch it once outside the graph";
  }
  if (!evaluator_.has_counts_of_kernel(launches.front())) return {};
  return "no counted launch did work of this size, and one size cannot stand for another; count "
         "more with --count, or record in the default mode";
}

void DeviceMeter::add_samples(const Sampled& sampled, std::optional<double> time_ns,
                              std::span<const Interval> times, Measurement& measurement) {
  const auto& [series, estimates] = sampled;
  const auto clock_hz = series->clock_hz(times);
  const metrics::Readings readings = series->readings(estimates, time_ns, clock_hz);
  for (const auto level : all_levels) {
    Known<Traffic>& measure = measurement.levels[level];
    if (!measure) measure = series->level(estimates, readings, level);
  }
  Estimates highest = estimates;
  for (auto& estimate : highest) estimate.total += estimate.error;
  const auto method = std::ranges::max(estimates, {}, &attribution::Estimate::method).method;
  measurement.evidence = Evidence(measurement.evidence.main(), readings,
                                  series->readings(highest, time_ns, clock_hz), method_of(method));
  measurement.why_uncounted.clear();
}

Measurement DeviceMeter::measure(std::span<const profile::Id> launches,
                                 std::optional<double> time_ns) const {
  constexpr double most_left_out_pct = 2;
  constexpr std::size_t launches_for_the_clock = 256;
  metrics::Readings counts = evaluator_.over(launches);
  if (counts.left_out_pct() > most_left_out_pct) counts = evaluator_.over(launches.first(0));
  Measurement measurement{.evidence = Evidence(counts)};
  if (!counts.counted()) measurement.why_uncounted = why_uncounted(launches);
  for (const auto level : all_levels) {
    measurement.levels[level] = measurement.why_uncounted.empty()
                                    ? counted(counts, level)
                                    : Unknown(measurement.why_uncounted);
  }
  if (const auto sampled = sample({.launches = launches})) {
    std::vector<Interval> times;
    for (std::size_t at = 0; at < launches.size();
         at += launches.size() / launches_for_the_clock + 1) {
      const profile::Launch& launch = profile_->launches[launches[at]];
      if (scope::has_span(launch)) times.push_back({launch.start_ns, launch.end_ns});
    }
    add_samples(*sampled, time_ns, times, measurement);
    return measurement;
  }
  Known<Traffic>& hbm = measurement.levels[Level::hbm];
  if (!series_.empty()) hbm = hbm.or_because("no sample covers these launches");
  if (!coarse_series_.empty()) hbm = hbm.or_because(CoarseSeries::no_kernel_figures);
  return measurement;
}

std::optional<Measurement> DeviceMeter::measure(const std::vector<Interval>& times) const {
  const double time_ns = length_ns(times);
  if (time_ns <= 0) return std::nullopt;
  const auto sampled = best_covered(series_, [&](const SampledSeries& series) {
    Estimates sums;
    for (const Interval time : times) {
      const Estimates part = series.in_window(time.start_ns, time.end_ns);
      sums.resize(part.size());
      for (std::size_t counter = 0; counter < part.size(); ++counter) {
        sums[counter].total += part[counter].total;
        sums[counter].error += part[counter].error;
        sums[counter].coverage += part[counter].coverage * time.length_ns() / time_ns;
      }
    }
    return sums;
  });
  if (!sampled) return std::nullopt;
  Measurement measurement{.evidence = Evidence(evaluator_.over(std::span<const profile::Id>()))};
  add_samples(*sampled, time_ns, times, measurement);
  return measurement;
}

}  // namespace memroof::analysis::measure
