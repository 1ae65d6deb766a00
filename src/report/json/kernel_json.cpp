#include "report/json/values.hpp"

namespace memroof::report::json {
namespace {

Json shape_json(const analysis::ShapeResult& result, const analysis::Unknowns& said_of_kernel) {
  const profile::Shape& shape = result.shape;
  analysis::Unknowns unknown = result.unknown;
  std::erase_if(unknown, [&](const auto& reason) { return said_of_kernel.contains(reason.first); });
  const auto given = [&](const char* key, const Json& value) {
    if (value.is_null()) unknown[key] = "the input does not say";
    return value;
  };
  return {{"grid", given("grid", shape.grid[0] == 0 ? Json() : Json(shape.grid))},
          {"block", given("block", shape.block[0] == 0 ? Json() : Json(shape.block))},
          {"shared_bytes", given("shared_bytes", or_null(shape.shared_bytes))},
          {"registers", given("registers", or_null(shape.registers))},
          {"scratch_bytes", given("scratch_bytes", or_null(shape.scratch_bytes))},
          {"calls", result.calls},
          {"time_ns", whole(result.time_ns)},
          {"traffic", per_level(result.traffic, traffic_json)},
          {"unknown", unknown}};
}

Json flops_json(const analysis::Flops& flops) {
  return {{"total", whole(flops.total)},
          {"fp64", whole(flops.fp64)},
          {"fp32", whole(flops.fp32)},
          {"fp16", whole(flops.fp16)},
          {"matrix", whole(flops.matrix)},
          {"method", flops.total ? Json(name_of(flops.method)) : Json()},
          {"lower_bound", flops.lower_bound},
          {"note", flops.note}};
}

Json roof_json(const analysis::Roof& roof) {
  Json json{{"bound", name_of(roof.bound)}, {"label", roof.label}};
  if (roof.limit) {
    json[roof.bound == analysis::Bound::compute ? "flops_per_s" : "bytes_per_s"] =
        whole(roof.limit);
  }
  json["source"] = to_string(roof.source);
  json["pct_of_roof"] = roof.pct;
  json["excess_cause"] = roof.excess_cause;
  return json;
}

Json speed_of_light_json(const analysis::SpeedOfLightRow& row) {
  return {{"id", row.id},
          {"label", row.label},
          {"value", or_null(row.value)},
          {"unit", row.unit},
          {"peak", or_null(row.peak)},
          {"pct_of_peak", or_null(row.pct_of_peak)},
          {"peak_source", row.peak_source ? Json(to_string(*row.peak_source)) : Json()},
          {"peak_assumes_top_clock", row.peak_assumes_top_clock},
          {"unknown", row.unknown},
          {"missing_counters", row.missing_counters},
          {"chip_cannot_count", row.chip_cannot_count},
          {"correction", row.correction},
          {"excess_cause", row.over_peak_cause},
          {"caveats", row.caveats}};
}

Json chart_node_json(const analysis::ChartNode& node) {
  return {{"id", node.id},
          {"label", node.label},
          {"from", node.from},
          {"read_bytes", whole(node.read.bytes)},
          {"write_bytes", whole(node.write.bytes)},
          {"bytes", whole(node.total.bytes)},
          {"bytes_per_s", whole(node.total.bytes_per_s)},
          {"upper_bound", node.upper_bound},
          {"hit_pct", or_null(node.hit_pct)},
          {"latency_cycles", or_null(node.latency_cycles)}};
}

Json bound_json(std::optional<analysis::Bound> bound) {
  return bound ? Json(name_of(*bound)) : Json();
}

Json phase_json(const analysis::Phase& phase) {
  return {{"from_ns", whole(phase.from_ns)},  {"to_ns", whole(phase.to_ns)},
          {"hbm", traffic_json(phase.hbm)},   {"pipes", pipes_json(phase.pipes)},
          {"bound", bound_json(phase.bound)}, {"unknown", phase.unknown}};
}

Json size_json(const analysis::KernelResult& size, const analysis::Unknowns& said_of_kernel) {
  analysis::Unknowns unknown = size.unknown;
  std::erase_if(unknown, [&](const auto& reason) {
    const auto& [key, why] = reason;
    const bool shown = key.starts_with("traffic.") || key.starts_with("pipes.") ||
                       key == "time_ns" || key == "bound" || key == "saving_ns";
    const auto said = said_of_kernel.find(key);
    return !shown || (said != said_of_kernel.end() && said->second == why);
  });
  return {{"set_up", size.set_up},
          {"calls", size.calls},
          {"time_ns", whole(size.time_ns)},
          {"traffic", per_level(size.traffic, traffic_json)},
          {"pipes", pipes_json(size.pipes)},
          {"bound", bound_json(size.bound)},
          {"saving_ns", whole(size.saving_ns)},
          {"deferred_saving_ns", whole(size.deferred_saving_ns.value_or(0))},
          {"phases", list_of(size.phases, phase_json)},
          {"unknown", unknown}};
}

}  // namespace

Json efficiency_json(const analysis::Efficiency& efficiency) {
  Json json{{"needed_bytes", whole(efficiency.needed_bytes)},
            {"effective_bytes_per_s", whole(efficiency.effective_bytes_per_s)},
            {"traffic_reduction_pct", or_null(efficiency.traffic_reduction_pct)},
            {"speedup_from_traffic", or_null(efficiency.speedup_from_traffic)},
            {"speedup_from_saturation", or_null(efficiency.speedup_from_saturation)}};
  if (!efficiency.needed_bytes) return json;
  json.update(Json{{"needed_read_bytes", whole(efficiency.needed_read_bytes)},
                   {"needed_write_bytes", whole(efficiency.needed_write_bytes)},
                   {"effective_pct_of_peak", or_null(efficiency.effective_pct_of_peak)},
                   {"fetch_efficiency_pct", or_null(efficiency.fetch_efficiency_pct)},
                   {"write_efficiency_pct", or_null(efficiency.write_efficiency_pct)},
                   {"target_bytes_per_s", whole(efficiency.target_bytes_per_s)},
                   {"target_pct_of_peak", or_null(efficiency.target_pct_of_peak)},
                   {"fits_in_cache", efficiency.fits_in_cache},
                   {"calls", efficiency.calls},
                   {"method", name_of(efficiency.method)},
                   {"origin", efficiency.origin}});
  return json;
}

Json kernel_json(const analysis::KernelResult& kernel) {
  return {{"id", kernel.id},
          {"name", kernel.name},
          {"mangled_name", text_or_null(kernel.mangled_name)},
          {"device", kernel.device},
          {"calls", kernel.calls},
          {"time_ns", whole(kernel.time_ns)},
          {"communication", kernel.communication},
          {"traffic", per_level(kernel.traffic, traffic_json)},
          {"flops", flops_json(kernel.flops)},
          {"intensity", per_level(kernel.roofline.intensity, or_null<double>)},
          {"intensity_note", kernel.roofline.order_note},
          {"pipes", pipes_json(kernel.pipes)},
          {"bound", bound_json(kernel.bound)},
          {"roofs", list_of(kernel.roofline.roofs, roof_json)},
          {"saving_ns", whole(kernel.saving_ns)},
          {"deferred_saving_ns", whole(kernel.deferred_saving_ns.value_or(0))},
          {"efficiency", efficiency_json(kernel.efficiency)},
          {"findings", list_of(kernel.findings, finding_json)},
          {"shapes", list_of(kernel.shapes,
                             [&](const auto& shape) { return shape_json(shape, kernel.unknown); })},
          {"sizes", list_of(kernel.sizes,
                            [&](const auto& size) { return size_json(size, kernel.unknown); })},
          {"speed_of_light", list_of(kernel.speed_of_light, speed_of_light_json)},
          {"memory_chart", list_of(kernel.memory_chart.nodes, chart_node_json)},
          {"counter_problems", list_of(kernel.counter_problems, message_json)},
          {"unknown", kernel.unknown}};
}

}  // namespace memroof::report::json
