#include "import/formats/rocprof_compute/passes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <span>

#include "import/join/pairing.hpp"
#include "profile/builder.hpp"
#include "support/units.hpp"

namespace memroof::import::rocprof_compute {
namespace {

using profile::Id;
using profile::no_id;

struct PassTime {
  std::int64_t duration_ns = 0;
  std::int64_t start_ns = 0;
  std::size_t weight = 0;
};

std::int64_t weighted_median_ns(std::vector<PassTime> times) {
  std::ranges::sort(times, {}, &PassTime::duration_ns);
  std::size_t total = 0;
  for (const PassTime& time : times) total += time.weight;
  std::size_t below = 0;
  for (std::size_t i = 0; i + 1 < times.size(); ++i) {
    below += times[i].weight;
    if (2 * below == total) return std::midpoint(times[i].duration_ns, times[i + 1].duration_ns);
    if (2 * below > total) return times[i].duration_ns;
  }
  return times.back().duration_ns;
}

class PassMerger {
 public:
  explicit PassMerger(Pass first)
      : merged_(std::move(first.part.profile)),
        times_(merged_.launches.size()),
        lacks_a_pass_(merged_.launches.size()) {
    for (Id id = 0; id < times_.size(); ++id) add_time(id, merged_.launches[id], first.weight);
  }

  void add_counters(Pass pass) {
    const profile::Profile& source = pass.part.profile;
    const Pairing pairing = pair_with(pass.part);
    for (const auto& table : source.counter_tables) {
      merged_.counter_tables.push_back(paired_rows(table, pairing.launches));
    }
    for (Id id = 0; id < source.launches.size(); ++id) {
      if (pairing.launches[id] == no_id) continue;
      add_time(pairing.launches[id], source.launches[id], pass.weight);
    }
    for (Id id = 0; id < source.devices.size(); ++id) {
      if (pairing.devices[id] == no_id) continue;
      const auto& shown = source.devices[id].properties;
      merged_.devices[pairing.devices[id]].properties.insert(shown.begin(), shown.end());
    }
    merged_.losses.insert(merged_.losses.end(), source.losses.begin(), source.losses.end());
    // Whatever spoiled one file's timestamps has mostly spoiled all of them: say it once.
    if (merged_.notes.empty() && pass.weight > 0) merged_.notes = source.notes;
  }

  void take_median_times() {
    for (Id id = 0; id < times_.size(); ++id) {
      if (times_[id].empty()) continue;
      merged_.launches[id].start_ns = times_[id].front().start_ns;
      merged_.launches[id].end_ns = times_[id].front().start_ns + weighted_median_ns(times_[id]);
    }
  }

  void take_times_from(Part timing) {
    const Pairing pairing = pair_with(timing);
    const auto& timed = timing.profile.launches;
    std::size_t replaced = 0;
    for (Id id = 0; id < timed.size(); ++id) {
      if (pairing.launches[id] == no_id || !timed[id].timed()) continue;
      profile::Launch& launch = merged_.launches[pairing.launches[id]];
      launch.start_ns = timed[id].start_ns;
      launch.end_ns = timed[id].end_ns;
      launch.stream = timed[id].stream;
      ++replaced;
    }
    const bool is_whole_timeline = replaced == timed.size() && replaced == times_.size();
    merged_.runs.front().has_timeline = is_whole_timeline;
    if (is_whole_timeline) merged_.notes.clear();  // they were about the times just replaced
    if (merged_.notes.empty()) merged_.notes = timing.profile.notes;
    for (profile::CounterTable& table : merged_.counter_tables) {
      for (std::size_t row = 0; row < table.launches.size(); ++row) {
        const profile::Launch& launch = merged_.launches[table.launches[row]];
        if (launch.timed()) table.duration_ns[row] = static_cast<double>(launch.duration_ns());
      }
    }
  }

  profile::Profile finish() {
    report_unmatched();
    profile::Builder builder;
    builder.profile = std::move(merged_);
    return builder.finish();
  }

 private:
  void add_time(Id id, const profile::Launch& launch, std::size_t weight) {
    if (!launch.timed() || weight == 0) return;
    times_[id].push_back({launch.duration_ns(), launch.start_ns, weight});
  }

  Pairing pair_with(Part& other) {
    // A joined table has no process ids, though its passes may show several.
    if (merged_.processes.size() == 1 && other.profile.processes.size() > 1) {
      other.profile.processes.resize(1);
      for (profile::Launch& launch : other.profile.launches) launch.process = 0;
    }
    Pairing pairing = pair_launches(merged_, other.profile);
    const std::size_t extra = other.profile.launches.size() - pairing.paired_launches;
    if (extra == 0 && pairing.paired_launches == times_.size()) return pairing;
    differing_files_.insert(other.origin.filename().string());
    most_extra_ = std::max(most_extra_, extra);
    std::vector<bool> paired(times_.size());
    for (const Id id : pairing.launches) {
      if (id != no_id) paired[id] = true;
    }
    for (Id id = 0; id < paired.size(); ++id) lacks_a_pass_[id] = lacks_a_pass_[id] || !paired[id];
    return pairing;
  }

  void report_unmatched() {
    if (differing_files_.empty()) return;
    const auto incomplete = static_cast<std::uint64_t>(std::ranges::count(lacks_a_pass_, true));
    merged_.notes.push_back(
        {"launches-unmatched"_id,
         fmt::format("The program did not launch the same kernels in every pass ({}). Missing from "
                     "some pass: {} of {} launches. Left out, as only a pass has them: {}.",
                     fmt::join(differing_files_, ", "), support::format_count(incomplete),
                     support::format_count(times_.size()), support::format_count(most_extra_))});
    if (most_extra_ == 0) return;
    merged_.losses.push_back({"launches-unmatched"_id,
                              "Launches that have no counterpart in the main pass were left out.",
                              most_extra_});
  }

  profile::Profile merged_;
  std::vector<std::vector<PassTime>> times_;  // by launch
  std::vector<bool> lacks_a_pass_;
  std::set<std::string> differing_files_;
  std::size_t most_extra_ = 0;
};

}  // namespace

profile::Profile merge_passes(std::vector<Pass> passes, std::optional<Part> timing) {
  PassMerger merger(std::move(passes.front()));
  for (Pass& pass : std::span(passes).subspan(1)) merger.add_counters(std::move(pass));
  merger.take_median_times();
  if (timing) merger.take_times_from(std::move(*timing));
  return merger.finish();
}

}  // namespace memroof::import::rocprof_compute
