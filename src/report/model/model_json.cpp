#include "report/json/values.hpp"
#include "report/model/model_report.hpp"

namespace memroof::report::json {
namespace {

Json cache_json(const model::CachePrediction& level) {
  return {{"name", level.cache.name},
          {"bytes", whole(level.cache.bytes)},
          {"usable_bytes", whole(level.cache.usable_bytes)},
          {"source", level.cache.source},
          {"reuse_kept", level.reuse_kept},
          {"loads_per_point", whole(level.loads)},
          {"marginal", level.marginal},
          {"holds_everything", level.holds_everything},
          {"predicted_read_bytes", whole(level.read_bytes)},
          {"least_read_bytes", whole(level.least_read_bytes)},
          {"most_read_bytes", whole(level.most_read_bytes)},
          {"cliff_extent", or_null(level.cliff_extent)},
          {"least_split", or_null(level.least_split)},
          {"safe_split", or_null(level.safe_split)}};
}

Json condition_json(const model::LayerCondition& condition) {
  return {{"reuse", condition.reuse},
          {"need_bytes", whole(condition.need_bytes)},
          {"loads_per_point", whole(condition.loads)}};
}

Json tiling_json(const model::TilePrediction& tile) {
  const model::Tiling& tiling = tile.tiling;
  return {{"tile", {tiling.m, tiling.n, tiling.k}},
          {"stages", tiling.stages},
          {"split_k", tiling.split_k},
          {"a_reuse", tiling.a_reuse},
          {"workgroups", whole(tile.traffic.workgroups)},
          {"resident_workgroups", whole(tile.resident_workgroups)},
          {"rounds", whole(tile.rounds)},
          {"cu_utilisation_pct", 100 * tile.unit_utilisation},
          {"tcp_efficiency_pct", 100 * tile.traffic.tcp_efficiency()},
          {"reuse_efficiency_pct", 100 * tile.traffic.reuse_efficiency()},
          {"loaded_bytes", whole(tile.traffic.loaded_bytes)},
          {"lds_bytes", whole(tile.lds_bytes)},
          {"load_bytes_per_thread", or_null(tile.load_bytes_per_thread)},
          {"tiles_in_flight",
           {{"issue", tile.flight.issue_depth},
            {"buffer", tile.flight.buffer_depth},
            {"l1", tile.most_matrix_efficiency ? Json(tile.flight.l1_depth) : Json()}}},
          {"in_flight_bytes_per_unit", whole(tile.flight.bytes)},
          {"latency_ns", tile.latency_ns},
          {"most_matrix_efficiency_pct",
           tile.most_matrix_efficiency ? Json(100 * *tile.most_matrix_efficiency) : Json()},
          {"limit", name_of(tile.limit)},
          {"predicted_time_ns", tile.time_ns},
          {"predicted_bytes_per_s", whole(tile.bytes_per_s)}};
}

}  // namespace
}  // namespace memroof::report::json

namespace memroof::report {

std::string stencil_model_json(const model::StencilPrediction& prediction) {
  using json::Json, json::or_null, json::whole;
  const model::Stencil& stencil = prediction.stencil;
  Json document{{"schema", 1},
                {"model", "stencil"},
                {"method", "modelled"},
                {"device", json::text_or_null(prediction.device)},
                {"size", stencil.size},
                {"type", stencil.type.name},
                {"shape", stencil.shape == model::StencilShape::box ? "box" : "star"},
                {"radius", stencil.radius},
                {"split", stencil.split},
                {"needed_read_bytes", whole(prediction.needed_read_bytes)},
                {"needed_write_bytes", whole(prediction.needed_write_bytes)}};
  const Json last =
      prediction.caches.empty() ? Json::object() : json::cache_json(prediction.caches.back());
  for (const char* key : {"predicted_read_bytes", "cliff_extent", "least_split", "safe_split"}) {
    document[key] = last.value(key, Json());
  }
  document.update(Json{{"fetch_efficiency_pct", or_null(prediction.fetch_efficiency_pct)},
                       {"hbm_bytes_per_s", whole(prediction.hbm_bytes_per_s)},
                       {"bandwidth_source", json::text_or_null(prediction.bandwidth_source)},
                       {"predicted_time_ns", whole(prediction.time_ns)},
                       {"effective_bytes_per_s", whole(prediction.effective_bytes_per_s)}});
  Json unknown = Json::object();
  for (const auto& [key, value] : document.items()) {
    if (!value.is_null()) continue;
    const bool no_room = last.contains(key);
    unknown[key] = key == "device" ? "no --device was given"
                   : no_room       ? "the cache is too small to keep every reuse"
                                   : prediction.why_no_time;
  }
  document.update(
      Json{{"layer_conditions", json::list_of(prediction.conditions, json::condition_json)},
           {"l1_bytes", whole(prediction.l1_bytes)},
           {"caches", json::list_of(prediction.caches, json::cache_json)},
           {"notes", prediction.notes}});
  if (!prediction.l1_bytes) unknown["l1_bytes"] = "the architecture is unknown";
  document["unknown"] = unknown;
  return json::dumped(document);
}

std::string gemm_model_json(const model::GemmRanking& ranking) {
  using json::Json, json::whole;
  const model::Gemm& gemm = ranking.gemm;
  Json document{{"schema", 1},
                {"model", "gemm"},
                {"method", "modelled"},
                {"device", ranking.device},
                {"m", gemm.m},
                {"n", gemm.n},
                {"k", gemm.k},
                {"activation_type", gemm.activations.name},
                {"weight_type", gemm.weights.name},
                {"output_type", gemm.output.name},
                {"needed_read_bytes", whole(gemm.read_bytes())},
                {"needed_write_bytes", whole(gemm.write_bytes())},
                {"flops", whole(gemm.flops())},
                {"hbm_peak_bytes_per_s", whole(ranking.peak_bytes_per_s)},
                {"hbm_bytes_per_s", whole(ranking.hbm_bytes_per_s)},
                {"bandwidth_source", ranking.bandwidth_source},
                {"idle_latency_ns", ranking.idle_latency_ns},
                {"latency_source", ranking.latency_source}};
  document.update(json::tiling_json(ranking.tilings.front()));
  document["ranking"] = json::list_of(ranking.tilings, json::tiling_json);
  document["notes"] = ranking.notes;
  return json::dumped(document);
}

}  // namespace memroof::report
