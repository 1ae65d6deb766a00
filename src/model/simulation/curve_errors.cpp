#include "model/simulation/curve_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/data_type.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace memroof::model {
namespace {

constexpr double light_load_share = 0.15;  // of the bandwidth; latency is flat up to there

std::optional<LoadCurve> nearest_curve(const devices::Ceilings& ceilings, const Activity& load) {
  std::optional<LoadCurve> nearest;
  const auto distance = [&](double share) { return std::abs(share - load.read_share.value_or(1)); };
  for (const devices::LatencyCurve& curve : ceilings.latency_curves) {
    if (curve.points.empty() ||
        (nearest && distance(*nearest->read_share) <= distance(curve.read_share)))
      continue;
    nearest = LoadCurve{curve.read_share};
    for (const auto& [rate, latency] : curve.points)
      nearest->points.push_back({rate.value, latency.value});
  }
  return nearest;
}

void compare_unloaded(const std::vector<Simulation>& simulations,
                      const std::vector<Activity>& loads, const devices::Ceilings& ceilings,
                      CurveErrors& errors) {
  const auto lightest =
      std::ranges::find_if(loads, [](const Activity& load) { return load.latency_ns.has_value(); });
  const auto curve = lightest == loads.end() ? std::nullopt : nearest_curve(ceilings, *lightest);
  if (!curve) {
    errors.unknown["unloaded_latency_ns"] =
        lightest == loads.end() ? "no simulation gives a latency in nanoseconds"
                                : "the ceilings have no latency curve: run 'memroof bench latency'";
    return;
  }
  const double full_rate = simulations.front().peak_bytes_per_s.value_or(curve->most_bytes_per_s());
  if (*lightest->bytes_per_s > light_load_share * full_rate) {
    errors.unknown["unloaded_latency_ns"] =
        "no run is below 15% of the bandwidth: simulate a light load too";
    return;
  }
  errors.unloaded_latency_ns = {*lightest->latency_ns, curve->unloaded_latency_ns()};
  errors.latency_offset_ns = curve->unloaded_latency_ns() - *lightest->latency_ns;
}

void compare_saturated(const Activity& heaviest, const devices::Ceilings& ceilings,
                       CurveErrors& errors) {
  auto measured = devices::hbm_ceiling(ceilings, heaviest.read_share.value_or(1), most_bytes);
  if (const auto curve = nearest_curve(ceilings, heaviest); curve && !measured) {
    measured = curve->most_bytes_per_s();
  }
  if (!measured) {
    throw support::UserError(
        "the ceilings hold no HBM bandwidth. Measure it with 'memroof bench'.");
  }
  errors.saturated_bytes_per_s = {*heaviest.bytes_per_s, *measured};
  if (errors.unloaded_latency_ns &&
      heaviest.latency_ns >= 2 * errors.unloaded_latency_ns->simulated)
    return;
  errors.warnings.push_back(
      {"saturation-unproven"_id,
       "The heaviest simulated load is not seen to double the unloaded latency, so the simulated "
       "memory may be able to give more."});
}

void compare_points(const std::vector<Activity>& loads, const devices::Ceilings& ceilings,
                    CurveErrors& errors) {
  std::size_t beyond = 0;
  for (const Activity& load : loads) {
    const auto curve = nearest_curve(ceilings, load);
    if (!curve || !load.latency_ns) continue;
    const auto measured_ns = curve->latency_ns_at(*load.bytes_per_s);
    if (!(measured_ns > 0)) {
      ++beyond;
      continue;
    }
    PointError& point = errors.points.emplace_back(PointError{
        load.name, *load.bytes_per_s, *curve->read_share, {*load.latency_ns, *measured_ns}});
    if (errors.latency_offset_ns) {
      point.shape_error_pct =
          Deviation{*load.latency_ns + *errors.latency_offset_ns, *measured_ns}.error_pct();
    }
  }
  const auto add_to_mean = [&](std::optional<double>& mean, std::optional<double> pct) {
    if (pct) mean = mean.value_or(0) + std::abs(*pct) / static_cast<double>(errors.points.size());
  };
  for (const PointError& point : errors.points) {
    add_to_mean(errors.mean_error_pct, point.latency_ns.error_pct());
    add_to_mean(errors.mean_shape_error_pct, point.shape_error_pct);
  }
  if (beyond > 0) {
    errors.warnings.push_back(
        {"beyond-the-curve"_id,
         fmt::format(
             "{} of the simulated loads are faster than the measured curve goes, and are left "
             "out of the error along it.",
             beyond)});
  }
}

}  // namespace

std::vector<Activity> loads_in(const std::vector<Simulation>& simulations) {
  std::vector<Activity> loads;
  for (const Simulation& simulation : simulations) {
    for (const LoadCurve& curve : simulation.curves) {
      for (const auto& [bytes_per_s, latency_ns] : curve.points) {
        loads.push_back({.name = simulation.file,
                         .bytes_per_s = bytes_per_s,
                         .latency_ns = latency_ns,
                         .read_share = curve.read_share});
      }
    }
    if (simulation.parts_are_runs) {
      loads.insert(loads.end(), simulation.parts.begin(), simulation.parts.end());
    } else if (simulation.curves.empty()) {
      Activity& load = loads.emplace_back(simulation.total);
      load.name = simulation.file;
      if (simulation.probe_latency_ns) load.latency_ns = simulation.probe_latency_ns;
    }
  }
  std::erase_if(loads, [](const Activity& load) { return !load.bytes_per_s; });
  std::ranges::stable_sort(loads, {}, &Activity::bytes_per_s);
  return loads;
}

CurveErrors compare(const std::vector<Simulation>& simulations, const devices::Ceilings& ceilings) {
  const std::vector<Activity> loads = loads_in(simulations);
  if (loads.empty()) {
    const auto& unknown = simulations.front().unknown;
    throw support::UserError(simulations.front().file,
                             fmt::format("there is no bandwidth to compare: {}.",
                                         unknown.contains("bytes_per_s") ? unknown.at("bytes_per_s")
                                                                         : "the file has none"));
  }
  CurveErrors errors{.device = ceilings.device_name};
  compare_unloaded(simulations, loads, ceilings, errors);
  compare_saturated(loads.back(), ceilings, errors);
  compare_points(loads, ceilings, errors);
  if (!errors.latency_offset_ns)
    errors.unknown["latency_offset_ns"] = errors.unknown["unloaded_latency_ns"];
  if (!errors.mean_error_pct)
    errors.unknown["mean_error_pct"] = "no simulated latency lies on a measured curve";
  if (!errors.mean_shape_error_pct)
    errors.unknown["mean_shape_error_pct"] =
        "it needs the unloaded latency and a point on the curve";

  const auto peak = simulations.front().peak_bytes_per_s;
  if (peak && ceilings.hbm_peak_bytes_per_s &&
      std::abs(*peak / *ceilings.hbm_peak_bytes_per_s - 1) > 0.02) {
    errors.warnings.push_back(
        {"peaks-differ"_id,
         fmt::format(
             "The simulated memory has a peak of {} and the real one of {}. Check the channels "
             "and the clock before the model; --scale multiplies a part up to the whole.",
             support::format_rate(*peak), support::format_rate(*ceilings.hbm_peak_bytes_per_s))});
  }
  return errors;
}

}  // namespace memroof::model
