#include "metrics/evaluation/launch_groups.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace memroof::metrics {
namespace {

using profile::Id;

// Runs of one job differ by less than this, and by the jitter of a short kernel.
constexpr double same_job_ratio = 1.15;
constexpr double jitter_ns = 2000;
// A counter pass times a launch as up to this much longer than a trace does.
constexpr double counting_cost_ns = 5000;
// Under a long load the clock falls, so the same job slows down little by little, by up to this.
constexpr double throttled_ratio = 1.45;
constexpr double gradual_ratio = 1.05;

// The times that launches of one size of work take.
struct Size {
  double least_ns = 0;
  double most_ns = 0;

  [[nodiscard]] double distance(double ns) const { return std::max(least_ns / ns, ns / most_ns); }
};

std::vector<Size> sizes_among(std::vector<double> counted_ns) {
  std::ranges::sort(counted_ns);
  std::vector<Size> sizes;
  for (const double ns : counted_ns) {
    if (sizes.empty() || ns > same_job_ratio * sizes.back().least_ns + jitter_ns)
      sizes.push_back({ns});
    sizes.back().most_ns = ns;
  }
  return sizes;
}

// The times of the free-running launches that a counted size stands for. `free_ns` is sorted.
Size reach_of(Size counted, const std::vector<double>& free_ns) {
  Size reach{(counted.least_ns - jitter_ns - counting_cost_ns) / same_job_ratio,
             counted.most_ns * same_job_ratio + jitter_ns};
  auto next = std::ranges::upper_bound(free_ns, reach.most_ns);
  const bool any_within = next != free_ns.begin() && *(next - 1) >= reach.least_ns;
  for (; next != free_ns.end() && *next <= throttled_ratio * counted.most_ns; ++next) {
    if (any_within && *next > gradual_ratio * *(next - 1)) break;
    reach.most_ns = *next;
  }
  return reach;
}

// A launch that ran beside another took longer than its work does.
std::vector<bool> overlapping_launches(const profile::Profile& profile) {
  const auto& launches = profile.launches;
  std::vector<Id> rows;
  for (Id row = 0; row < launches.size(); ++row) {
    if (launches[row].timed() && !launches[row].replayed) rows.push_back(row);
  }
  std::ranges::sort(
      rows, {}, [&](Id row) { return std::pair(launches[row].device, launches[row].start_ns); });
  std::vector<bool> overlaps(launches.size());
  Id latest = profile::no_id;
  for (const Id row : rows) {
    const bool follows =
        latest != profile::no_id && launches[latest].device == launches[row].device;
    if (follows && launches[row].start_ns < launches[latest].end_ns)
      overlaps[row] = overlaps[latest] = true;
    if (!follows || launches[row].end_ns > launches[latest].end_ns) latest = row;
  }
  return overlaps;
}

// Numbers the groups of one shape from `first` on, and returns the number after them.
std::uint32_t group_shape(const profile::Profile& profile, const std::vector<Id>& rows,
                          std::span<const double> counted_ns, const std::vector<bool>& overlaps,
                          std::uint32_t first, std::vector<std::uint32_t>& group_of) {
  const auto is_counted = [&](Id row) { return !std::isnan(counted_ns[row]); };
  const auto telling_ns = [&](Id row) {
    const profile::Launch& launch = profile.launches[row];
    if (launch.timed() && !launch.replayed && launch.duration_ns() > 0)
      return static_cast<double>(launch.duration_ns());
    return is_counted(row) ? counted_ns[row] : 0;
  };
  std::vector<double> of_counted;
  std::vector<double> of_others;
  for (const Id row : rows) {
    group_of[row] = first;
    (is_counted(row) ? of_counted : of_others).push_back(telling_ns(row));
  }
  if (of_counted.empty() || of_others.empty() || std::ranges::min(of_counted) <= 0)
    return first + 1;

  const std::vector<Size> sizes = sizes_among(std::move(of_counted));
  std::ranges::sort(of_others);
  std::vector<Size> reaches;
  reaches.reserve(sizes.size());
  for (const Size size : sizes) reaches.push_back(reach_of(size, of_others));
  for (const Id row : rows) {
    const double ns = telling_ns(row);
    const auto nearest = static_cast<std::size_t>(
        std::ranges::min_element(sizes, {}, [&](Size size) { return size.distance(ns); }) -
        sizes.begin());
    const bool slowed = sizes.size() == 1 && (ns <= 0 || (overlaps[row] && ns > sizes[0].least_ns));
    const bool alike = ns > 0 && ns >= reaches[nearest].least_ns && ns <= reaches[nearest].most_ns;
    group_of[row] += is_counted(row) || alike || slowed ? nearest : sizes.size();
  }
  return first + static_cast<std::uint32_t>(sizes.size()) + 1;
}

}  // namespace

std::vector<std::uint32_t> group_launches(const profile::Profile& profile,
                                          std::span<const double> counted_ns) {
  std::map<std::tuple<Id, Id, Id>, std::vector<Id>> shapes;
  for (Id row = 0; row < profile.launches.size(); ++row) {
    const profile::Launch& launch = profile.launches[row];
    shapes[{launch.device, launch.kernel, launch.shape}].push_back(row);
  }
  const std::vector<bool> overlaps = overlapping_launches(profile);
  std::vector<std::uint32_t> group_of(profile.launches.size());
  std::uint32_t groups = 0;
  for (const auto& [shape, rows] : shapes)
    groups = group_shape(profile, rows, counted_ns, overlaps, groups, group_of);
  return group_of;
}

}  // namespace memroof::metrics
