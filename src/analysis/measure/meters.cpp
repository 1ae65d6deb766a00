#include "analysis/measure/meters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <queue>
#include <thread>

#include "support/error.hpp"
#include "support/messages.hpp"

namespace memroof::analysis::measure {
namespace {

// A device's fit takes about a second however short its run is, and a job may have hundreds.
void attribute_side_by_side(const std::vector<DeviceMeter>& meters) {
  constexpr std::size_t most_threads = 8;  // each needs some tens of megabytes
  std::vector<const SampledSeries*> all;
  for (const DeviceMeter& meter : meters) {
    for (const SampledSeries& series : meter.series()) all.push_back(&series);
  }
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&](support::Progress* progress) {
    for (std::size_t at = next++; at < all.size(); at = next++) {
      if (progress) progress->update(static_cast<double>(at) / static_cast<double>(all.size()));
      static_cast<void>(all[at]->split());
    }
  };
  const std::size_t threads =
      std::min({all.size(), most_threads, std::size_t{std::thread::hardware_concurrency()}});
  std::vector<std::future<void>> others;
  // The default policy does without a thread where the system grants none.
  while (others.size() + 1 < threads) others.push_back(std::async(take_turns, nullptr));
  support::Progress progress("attributing samples");
  take_turns(&progress);
  for (auto& other : others) other.get();
}

// Each sample is split among all the work that is under way in it.
void refuse_impossible_overlap(const profile::Profile& profile, profile::Id device,
                               scope::WorkView work) {
  constexpr std::size_t most_at_once = 256;  // twice what a GPU can run
  std::priority_queue<std::int64_t, std::vector<std::int64_t>, std::greater<>> ends_ns;
  for (const profile::Id row : scope::free_running(profile, work.launches)) {
    const profile::Launch& launch = profile.launches[row];
    while (!ends_ns.empty() && ends_ns.top() <= launch.start_ns) ends_ns.pop();
    ends_ns.push(launch.end_ns);
    if (ends_ns.size() <= most_at_once) continue;
    throw support::UserError(fmt::format(
        "More than {} kernels run at once on device {}, at {} ns. No GPU does that, so its samples "
        "cannot be split. Check the trace's times and device numbers.",
        most_at_once, device, launch.start_ns));
  }
}

std::vector<DeviceMeter> meters_for(const profile::Profile& profile, const Options& options,
                                    const metrics::Catalog& catalog) {
  const auto work = scope::work_by_device(profile);
  for (const auto& series : profile.sample_series) {
    refuse_impossible_overlap(profile, series.device, work[series.device]);
  }
  std::vector<DeviceMeter> meters;
  meters.reserve(profile.devices.size());
  for (profile::Id device = 0; device < profile.devices.size(); ++device) {
    meters.emplace_back(profile, device, work[device], options, catalog,
                        meters.empty() ? nullptr : &meters.back());
  }
  attribute_side_by_side(meters);
  return meters;
}

}  // namespace

Meters::Meters(const profile::Profile& profile, const Options& options,
               const metrics::Catalog& catalog)
    : profile_(&profile),
      devices_(meters_for(profile, options, catalog)),
      times_(profile, devices_) {
  for (const auto& batch : profile.launch_batches)
    batches_[batch.launch] = std::max<std::uint64_t>(batch.launches, 1);
}

std::uint64_t Meters::calls(std::span<const profile::Id> launches) const {
  if (batches_.empty()) return launches.size();
  std::uint64_t count = 0;
  for (const profile::Id row : launches) count += batches_.contains(row) ? batches_.at(row) : 1;
  return count;
}

Known<double> Meters::time_ns(scope::WorkView work) const {
  auto total_ns = times_.total_ns(work.launches);
  for (const auto row : work.transfers) {
    const auto& transfer = profile_->transfers[row];
    if (!transfer.timed() || transfer.duration_ns() <= 0) continue;
    total_ns = total_ns.value_or(0) + static_cast<double>(transfer.duration_ns());
  }
  return {total_ns, no_times};
}

MixedTraffic Meters::hbm(profile::Id device, scope::WorkView work) const {
  const DeviceMeter& meter = devices_.at(device);
  if (const auto sampled = meter.sample(work)) {
    return {sampled->series->hbm(sampled->estimates)};
  }
  Known<Traffic> coarse;
  for (const auto& series : meter.coarse_series()) {
    if (!coarse) coarse = series.of_work(work);
  }
  if (coarse || (!meter.coarse_series().empty() && profile_->counter_tables.empty()))
    return {coarse};
  if (!meter.series().empty() && profile_->counter_tables.empty()) {
    return {Unknown("no sample covers this work")};
  }
  if (work.launches.empty()) {
    return {Unknown("only sampling measures the memory traffic of copies and fills")};
  }
  return counted_hbm(meter, work.launches);
}

MixedTraffic Meters::counted_shape_hbm(const DeviceMeter& meter,
                                       std::span<const profile::Id> launches) {
  const metrics::Readings readings = meter.evaluator().over(launches);
  MixedTraffic mixed{meter.counted(readings, Level::hbm)};
  if (!readings.counted()) {
    if (auto why = meter.why_uncounted(launches); !why.empty())
      mixed.hbm = mixed.hbm.or_because(why);
  } else if (readings.left_out_pct() > 0 && mixed.hbm) {
    mixed.partial_ns = mixed.hbm->counted_in_ns;
  }
  return mixed;
}

MixedTraffic Meters::counted_hbm(const DeviceMeter& meter,
                                 std::span<const profile::Id> launches) const {
  if (profile_->counter_tables.empty()) {
    return counted_shape_hbm(meter, launches);
  }
  std::map<ShapeKey, std::vector<profile::Id>> shapes;
  for (const auto row : launches) shapes[key_of(profile_->launches[row])].push_back(row);

  TrafficSum sum;
  for (const auto& [key, rows] : shapes) {
    sum.add(counted_shape_hbm(meter, rows), rows.size(), times_.total_ns(rows).value_or(0));
  }
  return sum.total();
}

}  // namespace memroof::analysis::measure
