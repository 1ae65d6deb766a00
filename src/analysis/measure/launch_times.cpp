#include "analysis/measure/launch_times.hpp"

#include <algorithm>

namespace memroof::analysis::measure {

LaunchTimes::LaunchTimes(const profile::Profile& profile, const std::vector<DeviceMeter>& meters)
    : profile_(&profile) {
  for (const auto& meter : meters) {
    auto& splits = splits_.emplace_back();
    for (const auto& series : meter.series()) {
      if (series.split().preemption().launches > 0) splits.push_back(series.split());
    }
  }
  stand_in_for_replayed();
  take_counter_durations();
}

std::optional<double> LaunchTimes::free_running_ns(profile::Id launch) const {
  const auto& row = profile_->launches[launch];
  if (row.replayed || !row.timed() || row.duration_ns() <= 0) return std::nullopt;
  std::int64_t running_ns = row.duration_ns();
  for (const auto& split : splits_.at(row.device)) {
    running_ns = std::min(running_ns, split.running_ns(launch));
  }
  return static_cast<double>(running_ns);
}

void LaunchTimes::stand_in_for_replayed() {
  struct Like {
    std::vector<profile::Id> replayed;
    double free_ns = 0;
    double free_launches = 0;
  };
  const auto& launches = profile_->launches;
  std::map<ShapeKey, Like> shapes;
  for (profile::Id row = 0; row < launches.size(); ++row) {
    if (launches[row].replayed) shapes[key_of(launches[row])].replayed.push_back(row);
  }
  if (shapes.empty()) return;
  for (profile::Id row = 0; row < launches.size(); ++row) {
    const auto like = shapes.find(key_of(launches[row]));
    const auto time_ns = like == shapes.end() ? std::nullopt : free_running_ns(row);
    if (!time_ns) continue;
    like->second.free_ns += *time_ns;
    like->second.free_launches += 1;
  }
  for (const auto& [key, like] : shapes) {
    if (like.free_launches == 0) continue;
    for (const auto row : like.replayed) stand_ins_ns_[row] = like.free_ns / like.free_launches;
  }
}

void LaunchTimes::take_counter_durations() {
  for (const auto& table : profile_->counter_tables) {
    for (std::size_t row = 0; row < table.duration_ns.size(); ++row) {
      if (table.duration_ns[row] > 0 && !free_running_ns(table.launches[row])) {
        stand_ins_ns_.try_emplace(table.launches[row], table.duration_ns[row]);
      }
    }
  }
}

std::optional<double> LaunchTimes::total_ns(std::span<const profile::Id> launches) const {
  double sum_ns = 0;
  std::size_t known = 0;
  scope::for_each_prefetched(*profile_, launches, [&](profile::Id row) {
    const auto stand_in = stand_ins_ns_.find(row);
    const auto time_ns = stand_in == stand_ins_ns_.end() ? free_running_ns(row) : stand_in->second;
    // A trace in whole microseconds gives a shorter kernel no length.
    const auto& launch = profile_->launches[row];
    if (!time_ns && (launch.replayed || !launch.timed())) return;
    sum_ns += time_ns.value_or(0);
    ++known;
  });
  if (sum_ns == 0) return std::nullopt;
  return sum_ns * (static_cast<double>(launches.size()) / static_cast<double>(known));
}

}  // namespace memroof::analysis::measure
