#include "analysis/footprints/matching.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/scope/work_set.hpp"

namespace memroof::analysis::footprints {
namespace {

using profile::Id;
using profile::no_id;
using profile::Profile;

// A transfer has no_id for its kernel, and its bytes for its grid.
struct Signature {
  Id kernel = no_id;
  std::array<std::uint64_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};

  auto operator<=>(const Signature&) const = default;
};

Signature signature_of(const profile::Footprint& footprint, const Volume& volume) {
  if (footprint.work == profile::FootprintWork::kernel)
    return {footprint.kernel,
            {footprint.grid[0], footprint.grid[1], footprint.grid[2]},
            footprint.block};
  return {no_id,
          {static_cast<std::uint64_t>(volume.read_bytes),
           static_cast<std::uint64_t>(volume.write_bytes)}};
}

Signature signature_of(const Profile& profile, scope::WorkRef work) {
  if (!work.transfer) {
    const profile::Launch& launch = profile.launches[work.row];
    return {launch.kernel, profile.shapes[launch.shape].grid, profile.shapes[launch.shape].block};
  }
  const profile::Transfer& transfer = profile.transfers[work.row];
  const bool reads =
      transfer.kind == profile::TransferKind::copy && transfer.direction != Direction::h2d;
  return {
      no_id,
      {reads ? *transfer.bytes : 0, transfer.direction != Direction::d2h ? *transfer.bytes : 0}};
}

std::map<Id, std::vector<scope::WorkRef>> work_in_order_of_issue(const Profile& profile) {
  std::map<Id, std::vector<scope::WorkRef>> by_process;
  scope::for_all_work(profile, [&](scope::WorkRef work) {
    const profile::Transfer* transfer = work.transfer ? &profile.transfers[work.row] : nullptr;
    if (transfer == nullptr ||
        (transfer->kind <= profile::TransferKind::fill &&
         static_cast<double>(transfer->bytes.value_or(0)) >= least_matched_transfer_bytes))
      by_process[work.in(profile).process].push_back(work);
  });
  for (auto& [process, work] : by_process) {
    std::ranges::stable_sort(work, {}, [&](scope::WorkRef piece) {
      return std::pair(piece.in(profile).correlation, piece.in(profile).start_ns);
    });
  }
  return by_process;
}

// Steps are counted in launches, because a transfer may come in only one of them.
std::vector<Id> typical_footprints(const Profile& profile, std::span<const Signature> signatures) {
  const auto& all = profile.footprints;
  std::vector<Id> typical(all.size());
  std::iota(typical.begin(), typical.end(), 0);
  for (Id first = 0, end = 0; first < all.size(); first = end) {
    for (end = first + 1; end < all.size() && all[end].position > 0;) ++end;
    const std::uint32_t period = all[first].period;
    if (period == 0) continue;
    // The launches before a row in its step, and how many like it came since the last of them.
    using Spot = std::tuple<std::uint32_t, Signature, std::uint32_t>;
    std::vector<Spot> spots;
    std::map<Spot, Id> in_second_step;
    std::map<Signature, std::uint32_t> since_launch;
    for (Id row = first, launches = 0; row < end; ++row) {
      spots.emplace_back(launches % period, signatures[row], since_launch[signatures[row]]++);
      if (launches / period == 1) in_second_step[spots.back()] = row;
      if (all[row].work != profile::FootprintWork::kernel) continue;
      ++launches;
      since_launch.clear();
    }
    for (Id row = first; row < end; ++row) {
      if (const auto twin = in_second_step.find(spots[row - first]); twin != in_second_step.end())
        typical[row] = twin->second;
    }
  }
  return typical;
}

// Follows one process's work through the footprints, in the longest runs that the two have in
// common.
class Matcher {
 public:
  Matcher(const Profile& profile, std::span<const Volume> volumes,
          std::span<const Signature> signatures, std::optional<std::int64_t> rank)
      : profile_(profile),
        volumes_(volumes),
        signatures_(signatures),
        next_(volumes.size(), no_id) {
    const auto& all = profile.footprints;
    const bool by_rank =
        rank && std::ranges::any_of(all, [](const auto& each) { return each.rank.has_value(); });
    for (Id row = 0, last = no_id; row < all.size(); ++row) {
      if (all[row].position == 0) last = no_id;
      const bool is_small = all[row].work != profile::FootprintWork::kernel &&
                            std::max(volumes[row].read_bytes, volumes[row].write_bytes) <
                                least_matched_transfer_bytes;
      if (is_small || (by_rank && all[row].rank != rank)) continue;
      if (last != no_id) next_[last] = row;
      starts_[signatures[row]].push_back(last = row);
    }
  }

  [[nodiscard]] std::vector<Id> match(std::span<const scope::WorkRef> work) const {
    std::vector<Id> found(work.size(), no_id);
    for (std::size_t at = 0; at < work.size();) {
      auto [paths, length] = best_runs(work.subspan(at));
      for (const std::size_t end = at + length; at < end; ++at) {
        if (paths.empty()) continue;
        const Signature own = signature_of(profile_, work[at]);
        const auto agrees = [&](Id row) {
          return signatures_[row] == own && are_alike(row, paths.front());
        };
        if (std::ranges::all_of(paths, agrees)) found[at] = paths.front();
        for (Id& row : paths) row = next_[row];
      }
    }
    return found;
  }

  [[nodiscard]] bool are_alike(Id one, Id other) const {
    constexpr double tolerance = 0.02;
    const Volume& a = volumes_[one];
    const Volume& b = volumes_[other];
    return std::abs(a.read_bytes - b.read_bytes) + std::abs(a.write_bytes - b.write_bytes) <=
           tolerance * std::max(a.bytes(), b.bytes());
  }

 private:
  // A run goes on past a launch of another shape, as a growing cache gives, but gains nothing by
  // it.
  [[nodiscard]] std::pair<std::vector<Id>, std::size_t> best_runs(
      std::span<const scope::WorkRef> work) const {
    const auto starts = starts_.find(signature_of(profile_, work.front()));
    if (starts == starts_.end()) return {{}, 1};
    std::vector<Id> best;
    std::pair<std::size_t, std::size_t> best_score{0, 1};
    for (const Id start : starts->second) {
      std::pair<std::size_t, std::size_t> score;  // the equal pieces, and the length up to the last
      Id row = start;
      for (std::size_t at = 0; row != no_id && at < work.size(); row = next_[row], ++at) {
        const Signature own = signature_of(profile_, work[at]);
        if (own.kernel != signatures_[row].kernel) break;
        if (own == signatures_[row]) score = {score.first + 1, at + 1};
      }
      if (score > best_score) best.clear();
      if (score >= best_score) best.push_back(start);
      best_score = std::max(best_score, score);
    }
    std::ranges::stable_partition(best,
                                  [&](Id row) { return profile_.footprints[row].period > 0; });
    return {best, best_score.second};
  }

  const Profile& profile_;
  std::span<const Volume> volumes_;
  std::span<const Signature> signatures_;
  std::vector<Id> next_;
  std::map<Signature, std::vector<Id>> starts_;
};

// One grid may serve problems of any size, which then differ only in their time. The very launch
// that was measured sets the standard, if the timed run has it; else the middle one of those
// matched does.
void drop_other_sizes(const Profile& profile, std::span<const scope::WorkRef> work,
                      std::span<const Signature> signatures, const Matcher& matcher,
                      std::span<const Id> typical, std::vector<Id>& found) {
  constexpr double tolerance = 1.3;
  constexpr double jitter_ns = 3000;
  std::map<std::pair<Signature, std::uint64_t>, Id> measured;
  for (Id row = 0; row < signatures.size(); ++row)
    measured[{signatures[row], profile.footprints[row].occurrence}] = row;
  const auto time_of = [&](std::size_t at) -> std::optional<double> {
    const profile::Launch* launch = work[at].transfer ? nullptr : &profile.launches[work[at].row];
    if (launch == nullptr || found[at] == no_id || !launch->timed() || launch->replayed)
      return std::nullopt;
    return static_cast<double>(launch->duration_ns());
  };
  std::map<Signature, std::uint64_t> occurrences;
  std::map<Id, std::vector<double>> matched_ns;
  std::map<Id, std::vector<double>> measured_ns;
  for (std::size_t at = 0; at < work.size(); ++at) {
    const Signature own = signature_of(profile, work[at]);
    const auto twin = measured.find({own, occurrences[own]++});
    if (!time_of(at)) continue;
    matched_ns[typical[found[at]]].push_back(*time_of(at));
    if (twin != measured.end() && matcher.are_alike(twin->second, found[at]))
      measured_ns[typical[twin->second]].push_back(*time_of(at));
  }
  for (auto& [row, times_ns] : matched_ns) {
    const auto middle = times_ns.begin() + std::ssize(times_ns) / 2;
    std::ranges::nth_element(times_ns, middle);
    measured_ns.try_emplace(row, 1, *middle);
  }
  for (std::size_t at = 0; at < work.size(); ++at) {
    const auto time_ns = time_of(at);
    const auto is_near = [&](double standard_ns) {
      return std::max(*time_ns, standard_ns) <=
             tolerance * std::min(*time_ns, standard_ns) + jitter_ns;
    };
    if (time_ns && std::ranges::none_of(measured_ns[typical[found[at]]], is_near))
      found[at] = no_id;
  }
}

}  // namespace

Matches match_footprints(const Profile& profile, std::span<const Volume> volumes) {
  std::vector<Signature> signatures(volumes.size());
  for (Id row = 0; row < volumes.size(); ++row)
    signatures[row] = signature_of(profile.footprints[row], volumes[row]);
  Matches matches{std::vector(profile.launches.size(), no_id),
                  std::vector(profile.transfers.size(), no_id),
                  typical_footprints(profile, signatures)};
  if (std::ranges::all_of(profile.runs, &profile::Run::measures_footprints)) {
    // Such a run has a launch for each footprint of a kernel, and no other.
    auto launch = matches.launches.begin();
    for (Id row = 0; row < volumes.size() && launch != matches.launches.end(); ++row) {
      if (profile.footprints[row].work == profile::FootprintWork::kernel) *launch++ = row;
    }
    return matches;
  }
  for (const auto& [process, work] : work_in_order_of_issue(profile)) {
    const Matcher matcher(profile, volumes, signatures, profile.processes[process].rank);
    std::vector<Id> found = matcher.match(work);
    drop_other_sizes(profile, work, signatures, matcher, matches.typical, found);
    for (std::size_t at = 0; at < work.size(); ++at)
      (work[at].transfer ? matches.transfers : matches.launches)[work[at].row] = found[at];
  }
  return matches;
}

}  // namespace memroof::analysis::footprints
