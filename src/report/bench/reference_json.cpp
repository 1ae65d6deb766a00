#include "report/bench/bench_report.hpp"
#include "report/json/values.hpp"

namespace memroof::report {
namespace bench_json {
namespace {

using json::Json;
using json::or_null;

Json figure(const devices::Figure& figure) {
  return {{"value", figure.value},
          {"low", figure.low},
          {"high", figure.high},
          {"samples", or_null(figure.samples)},
          {"clock_hz", or_null(figure.clock_hz)},
          {"memory_clock_hz", or_null(figure.memory_clock_hz)}};
}

Json header(std::string_view benchmark, const bench::DeviceInfo& device, Element type) {
  return {{"schema", 1},
          {"benchmark", benchmark},
          {"backend", device.backend},
          {"device_name", device.name},
          {"hbm_peak_bytes_per_s", or_null(device.hbm_peak_bytes_per_s)},
          {"type", type_of(type).name}};
}

Json timing(const bench::GemmTiming& timing) {
  return {{"time_ns", timing.time_ns},
          {"bytes_per_s", figure(timing.bytes_per_s)},
          {"relative_error", timing.relative_error}};
}

// Adds the reasons that are not empty, and ends the document.
std::string finished(Json json, const std::map<std::string, std::string>& unknown) {
  json["unknown"] = Json::object();
  if (json["hbm_peak_bytes_per_s"].is_null()) {
    json["unknown"]["hbm_peak_bytes_per_s"] = "the driver does not report it";
  }
  for (const auto& [key, reason] : unknown) {
    if (!reason.empty()) json["unknown"][key] = reason;
  }
  return report::json::dumped(json);
}

}  // namespace
}  // namespace bench_json

std::string known_traffic_json(const std::vector<bench::KnownKernel>& kernels) {
  bench_json::Json json{{"schema", 1}, {"benchmark", "known-traffic"}};
  for (const auto& [name, read_bytes, write_bytes] : kernels) {
    json["kernels"].push_back(
        {{"name", name}, {"read_bytes", read_bytes}, {"write_bytes", write_bytes}});
  }
  return json.dump(1) + "\n";
}

std::string laplacian_json(const bench::LaplacianResult& result) {
  using bench_json::Json, bench_json::figure, bench_json::or_null;
  Json json = bench_json::header("laplacian", result.device, result.type);
  json["size"] = {result.grid.nx, result.grid.ny, result.grid.nz};
  json["rows"] = result.rows_per_thread;
  json["subdomains"] = result.subdomains;
  json["needed_read_bytes"] = result.needed_read_bytes;
  json["needed_write_bytes"] = result.needed_write_bytes;
  json["copy_bytes_per_s"] = result.copy_bytes_per_s ? figure(*result.copy_bytes_per_s) : Json();
  for (const bench::RungResult& rung : result.rungs) {
    json["rungs"].push_back({{"name", name_of(rung.rung)},
                             {"time_ns", rung.time_ns},
                             {"effective_bytes_per_s", figure(rung.effective_bytes_per_s)},
                             {"pct_of_copy", or_null(rung.pct_of_copy)},
                             {"counted_read_bytes", or_null(rung.counted_read_bytes)},
                             {"counted_write_bytes", or_null(rung.counted_write_bytes)},
                             {"fetch_efficiency_pct", or_null(rung.fetch_efficiency_pct)},
                             {"relative_error", rung.relative_error}});
  }
  return bench_json::finished(json, {{"copy_bytes_per_s", result.why_no_copy},
                                     {"rungs.fetch_efficiency_pct", result.why_uncounted}});
}

std::string gemm_json(const bench::GemmResults& results) {
  using bench_json::Json, bench_json::or_null, bench_json::timing;
  Json json = bench_json::header("gemm", results.device, results.type);
  json["cache_hints"] = results.options.cache_hints;
  json["copy_engine"] = results.options.copy_engine;
  json["overlap"] = results.options.overlap;
  for (const bench::GemmResult& result : results.shapes) {
    json["shapes"].push_back({{"m", result.shape.m},
                              {"n", result.shape.n},
                              {"k", result.shape.k},
                              {"tile", {result.tile.m, result.tile.n, result.tile.k}},
                              {"stages", result.tile.stages},
                              {"split_k", result.tile.split_k},
                              {"prefetch", result.tile.prefetch},
                              {"needed_bytes", result.needed_bytes},
                              {"weight_copies", result.weight_copies},
                              {"weights_may_be_cached", result.weights_may_be_cached},
                              {"kernel", timing(result.kernel)},
                              {"library", result.library ? timing(*result.library) : Json()},
                              {"speedup_over_library", or_null(result.speedup_over_library)}});
  }
  json["mean_speedup_over_library"] = or_null(results.mean_speedup_over_library);
  return bench_json::finished(json, {{"shapes.library", results.why_no_library}});
}

}  // namespace memroof::report
