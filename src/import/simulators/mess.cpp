#include <algorithm>
#include <functional>

#include "import/simulators/readers.hpp"
#include "import/text/table.hpp"

namespace memroof::import::simulators {

model::Simulation mess_simulation(const InputFile& file, std::vector<model::LoadCurve> curves) {
  std::erase_if(curves, [](const model::LoadCurve& curve) { return curve.points.empty(); });
  if (curves.empty()) throw support::UserError(file.path, "it holds no point of a curve.");
  std::ranges::stable_sort(curves, std::greater{}, &model::LoadCurve::read_share);
  model::Simulation simulation{.format = "Mess curves"};
  double points = 0;
  for (model::LoadCurve& curve : curves) {
    // The order of the loads is kept, since a curve can bend back. Files start at either end.
    if (curve.points.front().bytes_per_s > curve.points.back().bytes_per_s)
      std::ranges::reverse(curve.points);
    for (const auto& [bytes_per_s, latency_ns] : curve.points) {
      if (bytes_per_s < 0 || latency_ns <= 0)
        throw support::UserError(file.path, "a point has a negative bandwidth or no latency.");
      simulation.total.bytes_per_s =
          std::max(simulation.total.bytes_per_s.value_or(0), bytes_per_s);
      simulation.total.latency_ns =
          std::min(simulation.total.latency_ns.value_or(latency_ns), latency_ns);
      ++points;
    }
  }
  simulation.counts = {{"curves", static_cast<double>(curves.size())}, {"points", points}};
  simulation.curves = std::move(curves);
  return simulation;
}

model::Simulation read_mess_csv(const InputFile& file, const Constants& /*constants*/) {
  text::Table table(file.path, {.required = {"bandwidth_mean", "latency_mean"}});
  const auto read_pct = table.find_any({"read_pct_rounded", "rw_ratio"});
  std::map<std::optional<double>, std::multimap<double, model::LoadPoint, std::greater<>>> by_pause;
  while (table.next_row()) {
    const auto gigabytes_per_s = table.number(table.column("bandwidth_mean"));
    const auto latency_ns = table.number(table.column("latency_mean"));
    if (!gigabytes_per_s || !latency_ns) continue;
    by_pause[table.number(read_pct)].emplace(table.number(table.find("pause")).value_or(0),
                                             model::LoadPoint{1e9 * *gigabytes_per_s, *latency_ns});
  }
  std::vector<model::LoadCurve> curves;
  for (const auto& [pct, points] : by_pause) {
    model::LoadCurve& curve = curves.emplace_back();
    if (pct) curve.read_share = *pct / 100;
    for (const auto& [pause, point] : points) curve.points.push_back(point);
  }
  return mess_simulation(file, std::move(curves));
}

// bwlat_<read %>.txt: MB/s, then a latency that is in nanoseconds in some files and cycles in
// others.
model::Simulation read_mess_columns(const InputFile& file, const Constants& constants) {
  model::LoadCurve curve;
  constexpr std::string_view stem = "bwlat_";
  if (const auto at = file.name.rfind(stem); at != std::string::npos) {
    const std::string rest = file.name.substr(at + stem.size());
    if (const auto pct = text::parse_number(rest.substr(0, rest.find('.'))))
      curve.read_share = *pct / 100;
  }
  for (Lines lines(file.path); lines.next();) {
    if (lines.words().front().starts_with('#')) continue;
    curve.points.push_back(
        {1e6 * lines.number(0), lines.number(1) * constants.cycle_ns.value_or(1)});
  }
  model::Simulation simulation = mess_simulation(file, {curve});
  if (!constants.cycle_ns) {
    simulation.warnings.push_back(
        {"latency-unit-assumed"_id,
         "The file does not give the unit of its latencies, which are "
         "read as nanoseconds. If they are cycles, give the clock, as in --clock 2.2GHz."});
  }
  return simulation;
}

}  // namespace memroof::import::simulators
