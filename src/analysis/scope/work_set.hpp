#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::analysis::scope {

// Rows of Profile::launches and Profile::transfers.
struct WorkView {
  std::span<const profile::Id> launches;
  std::span<const profile::Id> transfers;

  [[nodiscard]] bool empty() const { return launches.empty() && transfers.empty(); }
};

struct WorkSet {
  std::vector<profile::Id> launches;
  std::vector<profile::Id> transfers;

  [[nodiscard]] bool empty() const { return launches.empty() && transfers.empty(); }
  [[nodiscard]] std::size_t size() const { return launches.size() + transfers.size(); }
  operator WorkView() const { return {launches, transfers}; }

  void add(WorkView more) {
    launches.insert(launches.end(), more.launches.begin(), more.launches.end());
    transfers.insert(transfers.end(), more.transfers.begin(), more.transfers.end());
  }
  void sort_by_row() {
    std::ranges::sort(launches);
    std::ranges::sort(transfers);
  }
};

// One row of either table. There is one for each of millions of launches, so it is kept small.
struct WorkRef {
  profile::Id row : 31 = 0;
  profile::Id transfer : 1 = 0;

  [[nodiscard]] const profile::Work& in(const profile::Profile& profile) const {
    if (transfer) return profile.transfers[row];
    return profile.launches[row];
  }
  void add_to(WorkSet& set) const { (transfer ? set.transfers : set.launches).push_back(row); }
};

template <typename Visit>
void for_all_work(const profile::Profile& profile, Visit visit) {
  for (profile::Id row = 0; row < profile.launches.size(); ++row) visit(WorkRef{row, 0});
  for (profile::Id row = 0; row < profile.transfers.size(); ++row) visit(WorkRef{row, 1});
}

// One kernel's launches lie far apart in a long run, and each would wait for memory.
template <typename Visit>
void for_each_prefetched(const profile::Profile& profile, std::span<const profile::Id> launches,
                         Visit visit) {
  constexpr std::size_t rows_ahead = 24;
  for (std::size_t at = 0; at < launches.size(); ++at) {
    if (at + rows_ahead < launches.size()) {
      const profile::Launch& later = profile.launches[launches[at + rows_ahead]];
      __builtin_prefetch(&later.start_ns);
      __builtin_prefetch(&later.replayed);
    }
    visit(launches[at]);
  }
}

// Work split by Work::device or Work::process. Nothing is copied where all has the same.
class Split {
 public:
  template <typename Row>
  Split(const profile::Profile& profile, WorkView work, profile::IdOf<Row> profile::Work::* column);

  [[nodiscard]] WorkView operator[](profile::Id part) const;

 private:
  WorkView whole_;
  std::optional<profile::Id> only_part_;
  std::map<profile::Id, WorkSet> parts_;
};

// All work, by device and in order of row. A copy to a peer is listed under both devices. With
// hundreds of ranks, a search of the whole profile for each device would take minutes.
std::vector<WorkSet> work_by_device(const profile::Profile& profile);

inline bool has_span(const profile::Work& work) {
  return work.timed() && work.end_ns >= work.start_ns;
}

inline bool ran_freely(const profile::Launch& launch) {
  return has_span(launch) && !launch.replayed;
}

// The launches whose start and end are those of a run at full speed, in order of start.
std::vector<profile::Id> free_running(const profile::Profile& profile,
                                      std::span<const profile::Id> launches);

const profile::Run& run_of(const profile::Profile& profile, const profile::Work& work);

// A gap up to this long is the host being late with the next launch, not a pause in the program.
inline constexpr std::int64_t longest_launch_gap_ns = 200'000;

// Where a set of work lies in time.
struct Extent {
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
  double busy_ns = 0;  // overlapping work counts once
  double launch_gaps_ns = 0;

  [[nodiscard]] double window_ns() const { return static_cast<double>(last_ns - first_ns); }
};

inline constexpr std::string_view no_work = "no work was selected here";
inline constexpr std::string_view stretched_by_replay =
    "replaying launches to read their counters stretched the timeline";

// Why the time between these pieces of work means nothing, or empty if it has a meaning.
std::string_view timeline_fault(const profile::Profile& profile, WorkView work);

// Nothing where there is a timeline_fault.
std::optional<Extent> extent_of(const profile::Profile& profile, WorkView work);

}  // namespace memroof::analysis::scope
