#include <algorithm>

#include "report/json/values.hpp"
#include "report/model/sim_report.hpp"

namespace memroof::report::json {
namespace {

Json caveat_json(const Diagnostic& caveat) { return {{"id", caveat.id}, {"text", caveat.text}}; }

Json simulated_json(const model::Activity& activity) {
  return {{"bytes_per_s", whole(activity.bytes_per_s)},
          {"latency_ns", or_null(activity.latency_ns)},
          {"read_bytes", whole(activity.read_bytes)},
          {"write_bytes", whole(activity.write_bytes)},
          {"time_ns", or_null(activity.time_ns)}};
}

Json simulated_part_json(const model::Activity& part) {
  Json json{{"name", part.name}};
  json.update(simulated_json(part));
  return json;
}

Json load_curve_json(const model::LoadCurve& curve) {
  return {{"read_share", or_null(curve.read_share)},
          {"unloaded_latency_ns", curve.unloaded_latency_ns()},
          {"max_latency_ns", curve.most_latency_ns()},
          {"saturation_bytes_per_s", whole(curve.saturation_bytes_per_s())},
          {"max_bytes_per_s", whole(curve.most_bytes_per_s())},
          {"points", list_of(curve.points, [](const model::LoadPoint& point) {
             return Json{{"bytes_per_s", whole(point.bytes_per_s)},
                         {"latency_ns", point.latency_ns}};
           })}};
}

Json simulation_json(const model::Simulation& simulation) {
  Json json{{"file", simulation.file}, {"format", simulation.format}};
  json.update(simulated_json(simulation.total));
  json["peak_bytes_per_s"] = whole(simulation.peak_bytes_per_s);
  json["pct_of_peak"] = or_null(simulation.pct_of_peak());
  Json unknown = Json::object();
  for (const auto& [key, value] : json.items()) {
    if (value.is_null()) unknown[key] = why_unknown(simulation, key);
  }
  if (simulation.probe_latency_ns) json["probe_latency_ns"] = *simulation.probe_latency_ns;
  json["counts"] = Json::object();
  for (const auto& [name, value] : simulation.counts) {
    json["counts"][name] = std::floor(value) == value ? whole(value) : Json(value);
  }
  json["parts"] = list_of(simulation.parts, simulated_part_json);
  json["curves"] = list_of(simulation.curves, load_curve_json);
  json["warnings"] = list_of(simulation.warnings, caveat_json);
  json["unknown"] = unknown;
  return json;
}

Json deviation_json(const std::optional<model::Deviation>& deviation) {
  if (!deviation) return {};
  return {{"simulated", deviation->simulated},
          {"measured", deviation->measured},
          {"error_pct", or_null(deviation->error_pct())}};
}

Json curve_errors_json(const model::CurveErrors& errors) {
  return {{"kind", "ceilings"},
          {"device", errors.device},
          {"unloaded_latency_ns", deviation_json(errors.unloaded_latency_ns)},
          {"latency_offset_ns", or_null(errors.latency_offset_ns)},
          {"saturated_bytes_per_s", deviation_json(errors.saturated_bytes_per_s)},
          {"mean_error_pct", or_null(errors.mean_error_pct)},
          {"mean_shape_error_pct", or_null(errors.mean_shape_error_pct)},
          {"points", list_of(errors.points,
                             [](const model::PointError& point) {
                               return Json{{"name", point.name},
                                           {"bytes_per_s", whole(point.bytes_per_s)},
                                           {"read_share", point.read_share},
                                           {"latency_ns", deviation_json(point.latency_ns)},
                                           {"shape_error_pct", or_null(point.shape_error_pct)}};
                             })},
          {"warnings", list_of(errors.warnings, caveat_json)},
          {"unknown", errors.unknown}};
}

Json measures_json(const model::ErrorMeasures& measures) {
  return {{"pairs", measures.pairs},
          {"undefined", measures.undefined},
          {"correlation", or_null(measures.correlation)},
          {"mean_error_pct", or_null(measures.mean_error_pct)},
          {"aggregate_error_pct", or_null(measures.aggregate_error_pct)},
          {"relative_difference_pct", or_null(measures.relative_difference_pct)},
          {"nrmse", or_null(measures.nrmse)},
          {"over", measures.over},
          {"under", measures.under},
          {"within_1_pct", measures.within_1_pct},
          {"within_10_pct", measures.within_10_pct}};
}

template <typename Values, typename Convert>
Json by_compared_figure(Json json, const Values& values, Convert convert) {
  for (std::size_t i = 0; i < values.size(); ++i)
    json[std::string(model::compared_figures.at(i))] = convert(values[i]);
  return json;
}

Json kernel_errors_json(const model::KernelErrors& errors) {
  return {{"kind", "profile"},
          {"measures", by_compared_figure(Json::object(), errors.measures, measures_json)},
          {"kernels", list_of(errors.kernels,
                              [](const model::KernelError& kernel) {
                                return by_compared_figure({{"name", kernel.name}}, kernel.figures,
                                                          deviation_json);
                              })},
          {"warnings", list_of(errors.warnings, caveat_json)}};
}

}  // namespace
}  // namespace memroof::report::json

namespace memroof::report {

std::string sim_json(const SimReport& sim) {
  using json::Json;
  const Json runs = json::list_of(sim.simulations, json::simulation_json);
  const auto fastest = std::ranges::max_element(
      sim.simulations, {}, [](const auto& run) { return run.total.bytes_per_s; });
  const Json& headline = runs.at(static_cast<std::size_t>(fastest - sim.simulations.begin()));
  Json document{{"schema", 1}};
  for (const char* key : {"bytes_per_s", "latency_ns", "pct_of_peak"})
    document[key] = headline.at(key);
  document["runs"] = runs;
  if (sim.curve_errors) document["against"] = json::curve_errors_json(*sim.curve_errors);
  if (sim.kernel_errors) document["against"] = json::kernel_errors_json(*sim.kernel_errors);
  return json::dumped(document);
}

}  // namespace memroof::report
