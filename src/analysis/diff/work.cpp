#include "analysis/diff/work.hpp"

#include <algorithm>

#include "analysis/measure/measurement.hpp"

namespace memroof::analysis::diff {
namespace {

void add_level(Known<Traffic>& sum, double sum_ns, const Known<Traffic>& more, double more_ns) {
  if (sum && !more) sum = more;
  if (!sum) return;
  measure::add_totals(*sum, *more);
  sum->coverage_pct = std::min(sum->coverage_pct, more->coverage_pct);
  sum->pct_of_peak = (sum->pct_of_peak * sum_ns + more->pct_of_peak * more_ns) / (sum_ns + more_ns);
}

}  // namespace

Traffic scaled(Traffic traffic, double factor) {
  const auto scale = [&](auto&... figures) { ((figures ? * figures *= factor : 0), ...); };
  scale(traffic.read_bytes, traffic.write_bytes, traffic.bytes, traffic.read_error_bytes,
        traffic.write_error_bytes, traffic.error_bytes);
  return traffic;
}

Side Work::side() const {
  const auto& hbm = traffic[Level::hbm];
  return {.names = names,
          .devices = {devices.begin(), devices.end()},
          .calls = calls,
          .time_ns = time_ns ? std::optional(time_ns->value + left_out_ns) : std::nullopt,
          .bytes = bytes(),
          .pct_of_peak = hbm.value_or(Traffic{}).pct_of_peak,
          .method = hbm ? std::optional(hbm->method) : std::nullopt,
          .bound = bound};
}

void Work::add(const Work& more) {
  if (more.calls == 0) return;
  if (calls == 0) {
    *this = more;
    return;
  }
  // Work of one name is added up before the next name's.
  if (more.names.back() != names.back()) names.push_back(more.names.back());
  for (const auto level : all_levels) {
    add_level(traffic[level], known_ns(), more.traffic[level], more.known_ns());
  }
  if (time_ns)
    time_ns = more.time_ns.transform([&](Estimate its) { return independent_sum(*time_ns, its); });
  calls += more.calls;
  calls_a_step += more.calls_a_step;
  steady_ns = independent_sum(steady_ns, more.steady_ns);
  times_ns.insert(times_ns.end(), more.times_ns.begin(), more.times_ns.end());
  unrepeated_ns += more.unrepeated_ns;
  uneven = uneven || more.uneven;
  communication = communication || more.communication;
  if (bound != more.bound) bound.reset();
  devices.insert(more.devices.begin(), more.devices.end());
  geometries.insert(more.geometries.begin(), more.geometries.end());
  host_memory.insert(more.host_memory.begin(), more.host_memory.end());
}

}  // namespace memroof::analysis::diff
