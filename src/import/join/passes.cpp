#include "import/join/passes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>

#include "import/join/agreement.hpp"
#include "import/join/grouping.hpp"
#include "import/join/merger.hpp"
#include "import/join/pairing.hpp"
#include "support/units.hpp"

namespace memroof::import {
namespace {

bool is_a_timeline(const profile::Profile& profile) {
  return std::ranges::any_of(profile.launches, [&](const profile::Launch& launch) {
    return launch.timed() && profile.runs[profile.processes[launch.process].run].has_timeline;
  });
}

// The pass that gives the times: counting disturbs them, and samples are tied to their own run's.
auto fitness_as_base(const Part& part) {
  const auto& profile = part.profile;
  const bool timed = std::ranges::any_of(profile.launches, &profile::Launch::timed);
  return std::tuple(!profile.sample_series.empty(), is_a_timeline(profile), timed,
                    profile.processes.size(), profile.counter_tables.empty(),
                    profile.launches.size(), profile.transfers.size(), profile.api_calls.size());
}

// Where passes differ, as in a launch's time, the first decides. That must not be whichever the
// command line names first.
bool comes_before(const Part& a, const Part& b) {
  const auto number_of = [](const Part& part) {
    return part.profile.runs.empty() ? 0 : part.profile.runs.front().pass;
  };
  if (number_of(a) != number_of(b)) return number_of(a) < number_of(b);
  return strverscmp(a.origin.c_str(), b.origin.c_str()) < 0;
}

class PassJoiner {
 public:
  explicit PassJoiner(const Part& base) : base_(&base), has_timeline_(is_a_timeline(base.profile)) {
    Merger(joined_, base.profile, {}).add_everything();
  }

  void add(const Part& pass) {
    const auto& source = pass.profile;
    const bool same_clock = same_execution(base_->profile, source);
    auto pairing = pair_launches(joined_.profile, source);
    if (!same_clock) report_disagreement(pass, pairing);
    Merger merger(joined_, source, pairing.devices, pairing.processes);
    // A launch from another execution has no place on this timeline.
    const bool keep_unpaired = same_clock || !has_timeline_;
    report_unpaired(pass, pairing, keep_unpaired);

    for (std::size_t i = 0; i < source.launches.size(); ++i) {
      const auto launch = merger.translated(source.launches[i]);
      if (pairing.launches[i] != profile::no_id) {
        complete(joined_.profile.launches[pairing.launches[i]], launch);
      } else if (keep_unpaired) {
        pairing.launches[i] = profile::append(joined_.profile.launches, launch);
      }
    }
    merger.place_launches(pairing.launches);
    for (const auto& table : source.counter_tables) {
      if (!same_clock || !already_holds(table, pairing)) merger.add_counters(table);
    }
    merger.add_missing_rows(keep_unpaired);
    if (same_clock) {
      merger.add_missing_samples();
    } else {
      merger.add_losses();
      report_unused_samples(pass);
    }
  }

  profile::Profile take() { return std::move(joined_.profile); }

 private:
  void complete(profile::Launch& ours, const profile::Launch& theirs) {
    if (!ours.timed() && !has_timeline_) {
      ours.start_ns = theirs.start_ns;
      ours.end_ns = theirs.end_ns;
      ours.replayed = theirs.replayed;
    }
    if (ours.shape == theirs.shape) return;
    auto shape = joined_.profile.shapes[ours.shape];
    const auto other = joined_.profile.shapes[theirs.shape];
    if (shape.grid[0] == 0) shape.grid = other.grid;
    if (shape.block[0] == 0) shape.block = other.block;
    if (!shape.shared_bytes) shape.shared_bytes = other.shared_bytes;
    if (!shape.registers) shape.registers = other.registers;
    if (!shape.scratch_bytes) shape.scratch_bytes = other.scratch_bytes;
    ours.shape = joined_.shape(shape);
  }

  [[nodiscard]] bool already_holds(const profile::CounterTable& table,
                                   const Pairing& pairing) const {
    const std::set counters(table.counters.begin(), table.counters.end());
    std::set<profile::Id> launches;
    for (const auto launch : table.launches) launches.insert(pairing.launches[launch]);
    return std::ranges::any_of(joined_.profile.counter_tables, [&](const auto& ours) {
      return std::ranges::includes(std::set(ours.counters.begin(), ours.counters.end()),
                                   counters) &&
             std::ranges::includes(std::set(ours.launches.begin(), ours.launches.end()), launches);
    });
  }

  [[nodiscard]] std::size_t launches_of(const std::vector<profile::Id>& processes) const {
    const std::set wanted(processes.begin(), processes.end());
    return std::ranges::count_if(joined_.profile.launches, [&](const auto& launch) {
      return wanted.contains(launch.process);
    });
  }

  void report_unpaired(const Part& pass, const Pairing& pairing, bool kept) {
    const std::size_t paired = pairing.paired_launches;
    const std::size_t extra = pass.profile.launches.size() - paired;
    const std::size_t missing = launches_of(pairing.processes) - paired;
    if (extra == 0 && missing == 0) return;
    std::string text = fmt::format("{} matches {} of the {} launches of {}", pass.origin.string(),
                                   support::format_count(paired),
                                   support::format_count(paired + missing), base_->origin.string());
    if (extra > 0) {
      text += fmt::format(", and has {} more, which {}", support::format_count(extra),
                          kept ? "lack the other passes' counters" : "are left out");
    }
    joined_.profile.notes.push_back({"launches-unmatched"_id, text + "."});
    if (extra > 0 && !kept) {
      joined_.lose({"launches-unmatched"_id,
                    "Launches that ran in a counter pass but are not in the trace were left out.",
                    extra});
    }
  }

  void report_disagreement(const Part& pass, const Pairing& pairing) {
    if (disagreed_) return;
    auto clause = counts_disagree(joined_.profile, pass.profile, pairing);
    if (!clause) clause = times_disagree(joined_.profile, pass.profile, pairing);
    if (!clause) return;
    disagreed_ = true;
    joined_.profile.notes.push_back(
        {"passes-disagree"_id,
         fmt::format("{} and {} are joined as passes, but {}. If they are not of the same code and "
                     "input, the rates are wrong: analyse each by itself.",
                     base_->origin.string(), pass.origin.string(), *clause)});
  }

  void report_unused_samples(const Part& pass) {
    if (pass.profile.sample_series.empty()) return;
    joined_.profile.notes.push_back(
        {"samples-unused"_id,
         fmt::format("The samples of {} are left out: they belong to another "
                     "execution than the times. Analyse it by itself to see them.",
                     pass.origin.string())});
  }

  const Part* base_;
  bool has_timeline_;
  bool disagreed_ = false;
  profile::Builder joined_;
};

}  // namespace

profile::Profile join_passes(std::vector<Part> passes) {
  if (passes.size() == 1) return std::move(passes.front().profile);
  std::ranges::stable_sort(passes, comes_before);
  const Part& base = *std::ranges::max_element(passes, {}, fitness_as_base);
  PassJoiner joiner(base);
  for (auto& pass : passes) {
    if (&pass == &base) continue;
    joiner.add(pass);
    pass.profile = {};
  }
  return joiner.take();
}

}  // namespace memroof::import
