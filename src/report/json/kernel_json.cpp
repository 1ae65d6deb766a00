#include "report/json/values.hpp"

namespace memroof::report::json {
namespace {

// A part of a kernel does not repeat the kernel's reasons.
Json without_reasons_of(const Json& kernel, Json part) {
  for (const auto& said : kernel["unknown"].items()) {
    if (part["unknown"].value(said.key(), Json()) == said.value())
      part["unknown"].erase(said.key());
  }
  return part;
}

Json shape_json(const analysis::ShapeResult& result) {
  const profile::Shape& shape = result.shape;
  return with_reasons({{"grid", as_given(shape.grid[0] == 0 ? Json() : Json(shape.grid))},
                       {"block", as_given(shape.block[0] == 0 ? Json() : Json(shape.block))},
                       {"shared_bytes", as_given(or_null(shape.shared_bytes))},
                       {"registers", as_given(or_null(shape.registers))},
                       {"scratch_bytes", as_given(or_null(shape.scratch_bytes))},
                       {"calls", result.calls},
                       {"time_ns", whole(result.time_ns)},
                       {"traffic", per_level(result.traffic, traffic_json)}});
}

Json flops_json(const analysis::Flops& flops) {
  return {{"total", whole(flops.total)},
          {"fp64", whole(flops.fp64)},
          {"fp32", whole(flops.fp32)},
          {"fp16", whole(flops.fp16)},
          {"matrix", whole(flops.matrix)},
          {"method", if_known(flops.total, [&](double) { return name_of(flops.method); })},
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
          {"bytes_to_l2", whole(node.to_l2.bytes)},
          {"upper_bound", node.upper_bound},
          {"hit_pct", or_null(node.hit_pct)},
          {"latency_cycles", or_null(node.latency_cycles)}};
}

Json bound_json(const Known<analysis::Bound>& bound) {
  return if_known(bound, [](auto known) { return name_of(known); });
}

Json phase_json(const analysis::Phase& phase) {
  return with_reasons({{"from_ns", whole(phase.from_ns)},
                       {"to_ns", whole(phase.to_ns)},
                       {"hbm", traffic_json(phase.hbm)},
                       {"pipes", pipes_json(phase.pipes)},
                       {"bound", bound_json(phase.bound)}});
}

Json size_json(const analysis::KernelResult& size) {
  return with_reasons({{"set_up", size.set_up},
                       {"place", place_json(size.place)},
                       {"sites", size.sites},
                       {"calls", size.calls},
                       {"time_ns", whole(size.time_ns)},
                       {"traffic", per_level(size.traffic, traffic_json)},
                       {"pipes", pipes_json(size.pipes)},
                       {"bound", bound_json(size.bound)},
                       {"saving_ns", whole(size.saving_ns)},
                       {"deferred_saving_ns", whole(size.deferred_saving_ns.value_or(0))},
                       {"phases", list_of(size.phases, phase_json)}});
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
  Json json = with_reasons(
      {{"id", kernel.id},
       {"name", kernel.name},
       {"mangled_name", as_given(text_or_null(kernel.mangled_name), "the input does not give it")},
       {"device", kernel.device},
       {"calls", kernel.calls},
       {"time_ns", whole(kernel.time_ns)},
       {"communication", kernel.communication},
       {"sites", kernel.sites},
       {"traffic", per_level(kernel.traffic, traffic_json)},
       {"flops", flops_json(kernel.flops)},
       {"flops_per_s", whole(kernel.roofline.flops_per_s)},
       {"intensity",
        per_level(kernel.roofline.intensity, [](const auto& each) { return or_null(each); })},
       {"intensity_note", kernel.roofline.order_note},
       {"pipes", pipes_json(kernel.pipes)},
       {"bound", bound_json(kernel.bound)},
       {"roofs", list_of(kernel.roofline.roofs, roof_json)},
       {"saving_ns", whole(kernel.saving_ns)},
       {"deferred_saving_ns", whole(kernel.deferred_saving_ns.value_or(0))},
       {"efficiency", efficiency_json(kernel.efficiency)},
       {"footprint", if_known(kernel.footprint, footprint_json)},
       {"findings", list_of(kernel.findings, finding_json)},
       {"shapes", nullptr},
       {"sizes", nullptr},
       {"speed_of_light", list_of(kernel.speed_of_light, speed_of_light_json)},
       {"memory_chart", list_of(kernel.memory_chart.nodes, chart_node_json)},
       {"counter_problems", list_of(kernel.counter_problems, message_json)}});
  json["shapes"] = list_of(kernel.shapes, [&](const auto& shape) {
    return without_reasons_of(json, shape_json(shape));
  });
  json["sizes"] = list_of(
      kernel.sizes, [&](const auto& size) { return without_reasons_of(json, size_json(size)); });
  return json;
}

}  // namespace memroof::report::json
