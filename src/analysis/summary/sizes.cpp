#include "analysis/summary/sizes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analysis/kernel_kind.hpp"
#include "analysis/summary/sites.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;

constexpr int bins_per_octave = 8;
constexpr int bin_count = 256;

// Calls under 4 us are all their fixed cost, and the offset keeps jitter from parting short ones.
std::uint8_t bin_of(double time_ns) {
  constexpr double shortest_ns = 4000;
  constexpr double offset_ns = 3000;
  const double octaves =
      std::log2((std::max(time_ns, shortest_ns) + offset_ns) / (shortest_ns + offset_ns));
  return static_cast<std::uint8_t>(std::min<double>(bins_per_octave * octaves, bin_count - 1));
}

// Neighbouring bins.
struct Cluster {
  int first = 0;
  int last = 0;
  double time_ns = 0;
};

// Each peak, the highest first, claims the bins within 30% of it, up to a gap.
std::vector<Cluster> clusters_in(std::array<double, bin_count> times_ns) {
  constexpr int reach = 3;
  std::vector<Cluster> clusters;
  for (auto peak = std::ranges::max_element(times_ns); *peak > 0;
       peak = std::ranges::max_element(times_ns)) {
    const auto middle = static_cast<int>(peak - times_ns.begin());
    Cluster cluster{middle, middle};
    while (cluster.first > std::max(0, middle - reach) && times_ns[cluster.first - 1] > 0)
      --cluster.first;
    while (cluster.last < std::min(bin_count - 1, middle + reach) && times_ns[cluster.last + 1] > 0)
      ++cluster.last;
    for (int bin = cluster.first; bin <= cluster.last; ++bin)
      cluster.time_ns += std::exchange(times_ns[bin], 0);
    clusters.push_back(cluster);
  }
  std::ranges::sort(clusters, {}, &Cluster::first);
  return clusters;
}

// Stragglers join the cluster beside them, and so do the least ones beyond a dozen.
void absorb_minor(std::vector<Cluster>& clusters) {
  constexpr std::size_t most_sizes = 12;
  constexpr double minor_share = 0.05;
  constexpr int near_bins = 4;
  while (clusters.size() > 1) {
    std::size_t best = 0;
    std::pair best_cost{true, HUGE_VAL};
    for (std::size_t at = 1; at < clusters.size(); ++at) {
      const auto [least_ns, most_ns] = std::minmax(clusters[at - 1].time_ns, clusters[at].time_ns);
      const int distance = clusters[at].first - clusters[at - 1].last;
      const std::pair cost{least_ns > minor_share * most_ns || distance > near_bins,
                           least_ns * distance};
      if (cost >= best_cost) continue;
      best_cost = cost;
      best = at;
    }
    if (best_cost.first && clusters.size() <= most_sizes) return;
    clusters[best - 1].last = clusters[best].last;
    clusters[best - 1].time_ns += clusters[best].time_ns;
    clusters.erase(clusters.begin() + static_cast<std::ptrdiff_t>(best));
  }
}

// The time of a launch that waited for other kernels or for pages says nothing of its size. And a
// cold first call is slower at the same work, which its bytes show.
bool do_the_same_work(const Context& context, std::span<const Id> faster,
                      std::span<const Id> slower) {
  constexpr double most_slowdown = 1.6;
  constexpr double same_within = 0.03;
  const measure::Meters& meters = context.meters;
  const auto& launches = context.profile.launches;
  if (launches[faster.front()].shape != launches[slower.front()].shape) return false;
  const auto was_held_up = [&](std::span<const Id> rows) {
    const Company company = context.crowding.company_of(rows);
    return std::max(company.crowded, company.paging) > 0.5;
  };
  const auto a_call = [](std::optional<double> total, std::span<const Id> rows) {
    return total.value_or(NAN) / static_cast<double>(rows.size());
  };
  const auto bytes_of = [&](std::span<const Id> rows) {
    const auto hbm = meters.hbm(launches[rows.front()].device, {.launches = rows}).hbm;
    return a_call(hbm.value_or(Traffic{}).bytes, rows);
  };
  const double slowdown =
      a_call(meters.time_ns(slower), slower) / a_call(meters.time_ns(faster), faster);
  if (was_held_up(faster) && was_held_up(slower) && slowdown <= most_slowdown * most_slowdown)
    return true;
  return slowdown <= most_slowdown &&
         std::abs(bytes_of(slower) / bytes_of(faster) - 1) <= same_within;
}

std::vector<std::vector<Id>> split_by_size(const Context& context, std::vector<Id> launches) {
  // A collective's time is mostly its wait for other GPUs.
  const profile::Profile& profile = context.profile;
  if (!launches.empty() &&
      is_collective(profile.kernels[profile.launches[launches.front()].kernel].name))
    return {std::move(launches)};
  const measure::Meters& meters = context.meters;
  std::array<double, bin_count> times_ns{};
  std::vector<std::uint8_t> bins;
  bins.reserve(launches.size());
  bool all_timed = true;
  scope::for_each_prefetched(profile, launches, [&](Id row) {
    const auto time_ns = meters.time_ns(std::span<const Id>(&row, 1));
    all_timed = all_timed && time_ns;
    bins.push_back(bin_of(time_ns.value_or(0)));
    times_ns[bins.back()] += time_ns.value_or(0);
  });
  std::vector<Cluster> clusters = clusters_in(times_ns);
  absorb_minor(clusters);
  std::vector<std::vector<Id>> sizes;
  if (!all_timed || clusters.size() <= 1) {
    sizes.push_back(std::move(launches));
    return sizes;
  }
  for (const Cluster& cluster : clusters) {
    std::vector<Id> rows;
    for (std::size_t at = 0; at < launches.size(); ++at) {
      if (bins[at] >= cluster.first && bins[at] <= cluster.last) rows.push_back(launches[at]);
    }
    if (!sizes.empty() && do_the_same_work(context, sizes.back(), rows)) {
      sizes.back().insert(sizes.back().end(), rows.begin(), rows.end());
    } else {
      sizes.push_back(std::move(rows));
    }
  }
  return sizes;
}

// The parts with the least time share one list with the launches that have no site.
std::map<Id, std::vector<Id>> split_by_part(const Context& context, std::vector<Id> launches) {
  constexpr std::size_t most_parts = 8;
  const auto part_of = [&](Id site) { return context.sites.part_of(site); };
  std::map<Id, std::vector<Id>> parts;
  if (context.sites.empty()) {
    parts[0] = std::move(launches);
    return parts;
  }
  std::map<Id, double> times_ns;
  for (const auto& [site, time_ns] : time_by_site(context, {launches}))
    times_ns[part_of(site)] += time_ns;
  while (times_ns.size() > most_parts)
    times_ns.erase(std::ranges::min_element(times_ns, {}, &decltype(times_ns)::value_type::second));
  for (const Id row : launches) {
    const Id part = part_of(context.sites.of_launch(row));
    parts[times_ns.contains(part) ? part : 0].push_back(row);
  }
  return parts;
}

}  // namespace

std::vector<std::vector<Id>> split_by_part_and_size(const Context& context,
                                                    std::vector<Id> launches) {
  std::vector<std::vector<Id>> sizes;
  for (auto& [part, rows] : split_by_part(context, std::move(launches)))
    std::ranges::move(split_by_size(context, std::move(rows)), std::back_inserter(sizes));
  return sizes;
}

}  // namespace memroof::analysis::summary
