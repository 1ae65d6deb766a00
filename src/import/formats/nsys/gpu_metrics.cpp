// GPU_METRICS has a row for each sample and metric. DRAM's are whole percentages of its peak, and
// each holds from its timestamp to the next.

#include "import/formats/nsys/gpu_metrics.hpp"

#include <algorithm>
#include <cmath>

#include "devices/hardware.hpp"
#include "import/timeline/limits.hpp"

namespace memroof::import::nsys {
namespace {

struct Share {
  std::int64_t time_ns;
  std::array<double, 2> pct{NAN, NAN};  // read, and written
};

profile::SampleSeries series_of(std::vector<Share> rows, double peak_bytes_per_s,
                                std::int64_t origin_ns) {
  std::ranges::stable_sort(rows, {}, &Share::time_ns);
  std::vector<Share> shares;
  std::vector<std::int64_t> periods_ns;
  for (const Share& row : rows) {
    if (!shares.empty() && shares.back().time_ns == row.time_ns) {
      for (std::size_t way = 0; way < 2; ++way)
        shares.back().pct[way] = std::fmax(shares.back().pct[way], row.pct[way]);
      continue;
    }
    if (!shares.empty()) periods_ns.push_back(row.time_ns - shares.back().time_ns);
    shares.push_back(row);
  }
  profile::SampleSeries series{.counters = {"dram__bytes_read.sum", "dram__bytes_write.sum"}};
  if (periods_ns.empty()) return series;
  const auto middle = periods_ns.begin() + std::ssize(periods_ns) / 2;
  std::ranges::nth_element(periods_ns, middle);
  for (std::size_t at = 0; at < shares.size(); ++at) {
    const auto& [start_ns, pct] = shares[at];
    const bool is_possible = pct[0] >= 0 && pct[1] >= 0 && pct[0] + pct[1] < 200;
    if (!is_possible) continue;
    // After a longer wait, samples were lost.
    const bool is_followed =
        at + 1 < shares.size() && shares[at + 1].time_ns - start_ns < *middle * 3 / 2;
    const std::int64_t length_ns = is_followed ? shares[at + 1].time_ns - start_ns : *middle;
    const double bytes_a_pct = peak_bytes_per_s * static_cast<double>(length_ns) / 1e11;
    series.append(origin_ns + start_ns, origin_ns + start_ns + length_ns,
                  {std::round(pct[0] * bytes_a_pct), std::round(pct[1] * bytes_a_pct)});
  }
  return series;
}

}  // namespace

void read_gpu_metrics(Capture& capture) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> ways;  // by type and metric
  for (auto row = capture.select("TARGET_INFO_GPU_METRICS", {"typeId", "metricId", "metricName"});
       row.step();) {
    const std::string_view name = row.text(2);
    const bool is_a_share = !name.ends_with(']') || name.ends_with("%]");
    if (is_a_share && (name.starts_with("DRAM Read") || name.starts_with("DRAM Write")))
      ways[{row.integer(0), row.integer(1)}] = name.starts_with("DRAM Read") ? 0 : 1;
  }
  if (ways.empty()) return;
  std::map<std::int64_t, std::vector<Share>> by_gpu;
  for (auto row = capture.select("GPU_METRICS", {"typeId", "metricId", "timestamp", "value"});
       row.step();) {
    const auto way = ways.find({row.integer(0), row.integer(1)});
    if (way == ways.end() || row.is_null(3) || !timeline::is_usable_span(0, row.integer(2)))
      continue;
    by_gpu[row.integer(0) & 0xff].emplace_back(Share{row.integer(2)}).pct[way->second] =
        row.real(3);
  }
  profile::Profile& profile = capture.builder.profile;
  for (const auto& [gpu, id] : capture.devices_by_gpu()) {
    const profile::Device& device = profile.devices[id];
    const auto peak =
        devices::resolve({device.vendor, device.name, device.arch, device.properties}).hbm_peak;
    if (!peak) continue;
    auto series = series_of(std::move(by_gpu[gpu]), peak->value, capture.session_start_ns());
    series.device = id;
    if (series.size() > 0) profile.sample_series.push_back(std::move(series));
  }
  if (profile.sample_series.empty()) return;
  profile.notes.push_back({"sizes-rounded"_id,
                           "Nsight Systems keeps its samples as whole percentages of the peak, so "
                           "a low rate is only roughly known.",
                           false});
}

}  // namespace memroof::import::nsys
