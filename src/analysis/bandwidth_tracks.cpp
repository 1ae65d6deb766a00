#include "analysis/bandwidth_tracks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/analysis.hpp"
#include "analysis/measure/coarse_series.hpp"
#include "analysis/transfers/link.hpp"
#include "metrics/evaluator.hpp"
#include "metrics/identify.hpp"
#include "metrics/ids.hpp"

namespace memroof::analysis {
namespace {

using TakeStep = std::function<void(const RateStep&)>;

struct MetricTrack {
  std::string_view metric;
  TrackName name;
  std::string_view unless;  // a metric that says more, where the counters give it
};

constexpr auto metric_tracks = std::to_array<MetricTrack>({
    {metrics::id::hbm_read_bytes, {"HBM read", TrackKind::hbm_part}},
    {metrics::id::hbm_write_bytes, {"HBM write", TrackKind::hbm_part}},
    {metrics::id::hbm_bytes, {"HBM", TrackKind::hbm}, metrics::id::hbm_read_bytes},
    {metrics::id::l2_bytes, {"L2", TrackKind::l2}},
    {metrics::id::l1_bytes, {"L1", TrackKind::l1}},
    {metrics::id::pcie_read_bytes, {"PCIe read", TrackKind::pcie}},
    {metrics::id::pcie_write_bytes, {"PCIe write", TrackKind::pcie}},
});

std::optional<double> bytes_on(const MetricTrack& track, const metrics::Readings& readings) {
  return !track.unless.empty() && readings.value(track.unless) ? std::nullopt
                                                               : readings.value(track.metric);
}

// Pieces of work, each at an even rate over its own time.
class RateSum {
 public:
  void add(const profile::Work& work, double bytes) {
    if (!work.timed() || work.duration_ns() <= 0) return;
    const double bytes_per_s = 1e9 * bytes / static_cast<double>(work.duration_ns());
    edges_.push_back({work.start_ns, bytes_per_s, 1});
    edges_.push_back({work.end_ns, -bytes_per_s, -1});
  }

  void give(profile::Id device, TrackName track, RateSource source, const TakeStep& take) {
    std::ranges::sort(edges_, {}, &Edge::time_ns);
    RateStep step{.device = device, .track = track, .source = source};
    for (int running = 0; const Edge& edge : edges_) {
      step.end_ns = edge.time_ns;
      if (running > 0 && step.end_ns > step.start_ns) take(step);
      running += edge.running;
      step.bytes_per_s = running == 0 ? 0 : step.bytes_per_s + edge.bytes_per_s;
      step.start_ns = edge.time_ns;
    }
  }

 private:
  struct Edge {
    std::int64_t time_ns;
    double bytes_per_s;
    int running;
  };
  std::vector<Edge> edges_;
};

// Byte formulas are linear, so one counter at a time gives the bytes that a count stands for.
std::vector<double> bytes_per_count(const profile::SampleSeries& series, const MetricTrack& track,
                                    const metrics::Evaluator& evaluator) {
  constexpr double count = 0x1p30;
  std::map<std::string, double> totals;
  for (const auto& counter : series.counters) totals[counter] = 0;
  std::vector<double> weights;
  for (const auto& counter : series.counters) {
    totals[counter] = count;
    weights.push_back(bytes_on(track, evaluator.over(totals, 1e9)).value_or(0) / count);
    totals[counter] = 0;
  }
  return weights;
}

void trace_samples(const profile::SampleSeries& series, TrackName track,
                   const std::vector<double>& weights, const TakeStep& take) {
  if (std::ranges::all_of(weights, [](double weight) { return weight == 0; })) return;
  for (std::size_t sample = 0; sample < series.size(); ++sample) {
    if (!std::ranges::all_of(series.counts(sample), profile::is_possible_count)) continue;
    double bytes = 0;
    for (std::size_t counter = 0; counter < weights.size(); ++counter) {
      if (weights[counter] != 0) bytes += weights[counter] * series.at(sample, counter);
    }
    RateStep step{series.device, track, series.start_ns[sample], series.end_ns[sample]};
    step.bytes_per_s = 1e9 * bytes / static_cast<double>(step.end_ns - step.start_ns);
    if (std::isfinite(step.bytes_per_s)) take(step);
  }
}

void trace_counted_launches(const profile::Profile& profile, profile::Id device,
                            const metrics::Evaluator& evaluator, const TakeStep& take) {
  std::vector<bool> counted(profile.launches.size());
  for (const auto& table : profile.counter_tables) {
    for (const auto launch : table.launches) counted[launch] = true;
  }
  std::array<RateSum, metric_tracks.size()> sums;
  for (profile::Id id = 0; id < counted.size(); ++id) {
    const profile::Launch& launch = profile.launches[id];
    if (!counted[id] || launch.device != device || launch.replayed) continue;
    const metrics::Readings readings = evaluator.over(std::span(&id, 1));
    for (std::size_t track = 0; track < sums.size(); ++track) {
      if (const auto bytes = bytes_on(metric_tracks[track], readings))
        sums[track].add(launch, *bytes);
    }
  }
  for (std::size_t track = 0; track < sums.size(); ++track)
    sums[track].give(device, metric_tracks[track].name, RateSource::launch_counters, take);
}

void trace_transfers(const profile::Profile& profile, profile::Id device,
                     const devices::Hardware& hardware, const TakeStep& take) {
  // In the order of Direction.
  constexpr std::array names = {"copies of unknown direction", "host to device", "device to host",
                                "copies within the device",    "device to peer", "host to host"};
  std::array<RateSum, names.size()> sums;
  for (const auto& transfer : profile.transfers) {
    if (transfer.device != device || transfer.kind == profile::TransferKind::fill ||
        !transfer.bytes || transfers::moves_nothing(transfer, hardware))
      continue;
    sums.at(static_cast<std::size_t>(transfer.direction))
        .add(transfer, static_cast<double>(*transfer.bytes));
  }
  for (std::size_t track = 0; track < sums.size(); ++track)
    sums[track].give(
        device,
        {names[track], static_cast<Direction>(track) == Direction::d2d ? TrackKind::device_copies
                                                                       : TrackKind::link_copies},
        RateSource::transfer_sizes, take);
}

}  // namespace

void trace_bandwidth(const Analysis& analysis, const TakeStep& take) {
  // The meters would know the hardware too, but an export should not wait for their fit.
  const profile::Profile& profile = analysis.profile();
  const metrics::Catalog& catalog = analysis.catalog();
  const devices::Overrides overrides{.device = analysis.options().device};
  for (profile::Id device = 0; device < profile.devices.size(); ++device) {
    const devices::Hardware hardware = metrics::identify(catalog, profile, device, overrides);
    const metrics::Evaluator evaluator(catalog, hardware, profile);
    bool sampled = false;
    for (const auto& series : profile.sample_series) {
      if (series.device != device || series.size() == 0) continue;
      sampled = true;
      if (measure::CoarseSeries::can_read(series)) {
        trace_samples(series, {"HBM (NVML GPM)", TrackKind::hbm}, {1}, take);
        continue;
      }
      for (const MetricTrack& track : metric_tracks)
        trace_samples(series, track.name, bytes_per_count(series, track, evaluator), take);
    }
    if (!sampled) trace_counted_launches(profile, device, evaluator, take);
    trace_transfers(profile, device, hardware, take);
  }
}

}  // namespace memroof::analysis
