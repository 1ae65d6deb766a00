#include "import/join/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <set>
#include <string>

#include "import/join/agreement.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::import {
namespace {

template <typename Value>
bool share_a_value(const std::set<Value>& a, const std::set<Value>& b) {
  return std::ranges::any_of(a, [&](const Value& value) { return b.contains(value); });
}

template <typename Value>
bool known_to_differ(const std::set<Value>& a, const std::set<Value>& b) {
  return !a.empty() && !b.empty() && !share_a_value(a, b);
}

// What tells one part from another, gathered once.
struct Traits {
  const profile::Profile* profile;
  std::set<std::int64_t> pids, ranks, ordinals;
  std::set<std::uint32_t> passes;
  std::set<std::string> hosts, archs, counters;
  std::vector<std::pair<std::int64_t, std::int64_t>> times_ns;  // of all timed work, sorted
  Interval span = empty_interval;
  bool has_timeline = true;

  explicit Traits(const profile::Profile& source) : profile(&source) {
    for (const auto& run : source.runs) {
      if (!run.host.empty()) hosts.insert(run.host);
      passes.insert(run.pass);
    }
    for (const auto& process : source.processes) {
      if (process.pid) pids.insert(*process.pid);
      if (process.rank) ranks.insert(*process.rank);
      has_timeline &= source.runs[process.run].has_timeline;
    }
    for (const auto& table : source.counter_tables) {
      counters.insert(table.counters.begin(), table.counters.end());
    }
    times_ns.reserve(source.launches.size() + source.transfers.size());
    std::set<profile::Id> used_devices;
    const auto add_work = [&](const profile::Work& work) {
      used_devices.insert(work.device);
      if (!work.timed()) return;
      times_ns.emplace_back(work.start_ns, work.end_ns);
      span.include(work.start_ns, work.end_ns);
    };
    std::ranges::for_each(source.launches, add_work);
    std::ranges::for_each(source.transfers, add_work);
    if (!std::ranges::is_sorted(times_ns)) std::ranges::sort(times_ns);
    for (const auto id : used_devices) {
      ordinals.insert(source.devices[id].ordinal);
      if (!source.devices[id].arch.empty()) archs.insert(source.devices[id].arch);
    }
  }
};

bool same_counter_values(const profile::CounterTable& a, const profile::CounterTable& b) {
  // Bit by bit, so that absent values are equal too.
  return a.counters == b.counters && !a.values.empty() && a.values.size() == b.values.size() &&
         std::memcmp(a.values.data(), b.values.data(), a.values.size() * sizeof(double)) == 0;
}

bool are_one_execution(const Traits& a, const Traits& b) {
  if (known_to_differ(a.pids, b.pids) || known_to_differ(a.ranks, b.ranks) ||
      known_to_differ(a.hosts, b.hosts)) {
    return false;
  }
  const bool a_is_smaller = a.times_ns.size() < b.times_ns.size();
  const auto& fewer = a_is_smaller ? a.times_ns : b.times_ns;
  const auto& more = a_is_smaller ? b.times_ns : a.times_ns;
  if (fewer.empty()) {
    const auto& ours = a.profile->counter_tables;
    return share_a_value(a.pids, b.pids) ||
           std::ranges::find_first_of(ours, b.profile->counter_tables, same_counter_values) !=
               ours.end();
  }
  return std::ranges::all_of(
      fewer, [&](const auto& times) { return std::ranges::binary_search(more, times); });
}

enum class Relation : std::uint8_t { passes, other_launches, separate_work, other_version };

Relation relation(const Traits& a, const Traits& b) {
  const bool concurrent = a.has_timeline && b.has_timeline && a.span.overlaps(b.span) &&
                          known_to_differ(a.pids, b.pids) && a.passes == b.passes;
  const bool measure_the_same = a.counters == b.counters && a.passes == b.passes;
  const bool both_sampled = !a.profile->sample_series.empty() && !b.profile->sample_series.empty();
  if (concurrent || measure_the_same || both_sampled || known_to_differ(a.ranks, b.ranks) ||
      known_to_differ(a.archs, b.archs)) {
    return Relation::separate_work;
  }
  const Pairing pairing = pair_launches(*a.profile, *b.profile);
  const std::size_t paired = pairing.paired_launches;
  const std::size_t fewest = std::min(a.profile->launches.size(), b.profile->launches.size());
  if (paired == 0 || 2 * paired < fewest) return Relation::other_launches;
  // Passes that one tool has numbered are of one program, whatever they counted.
  const bool differ = a.passes == b.passes && counts_disagree(*a.profile, *b.profile, pairing);
  return differ ? Relation::other_version : Relation::passes;
}

// Ranks run the same kernels, so a pass may fit the group of any of them. This picks its own.
int affinity(const Traits& a, const Traits& b) {
  return (share_a_value(a.ranks, b.ranks) ? 8 : 0) + (share_a_value(a.pids, b.pids) ? 4 : 0) +
         (share_a_value(a.hosts, b.hosts) ? 2 : 0) +
         (share_a_value(a.ordinals, b.ordinals) ? 1 : 0);
}

// How well a part fits a group, or -1 if it is not one of its passes.
int fit(const Traits& part, const std::vector<std::size_t>& group, const std::vector<Traits>& all,
        std::optional<std::size_t>& other_version) {
  const auto repeats = [&](std::size_t member) { return are_one_execution(all[member], part); };
  if (std::ranges::any_of(group, repeats)) return std::numeric_limits<int>::max();
  int best = -1;
  for (const std::size_t member : group) {
    const Relation found = relation(all[member], part);
    if (found == Relation::other_version) other_version = member;
    if (found == Relation::separate_work || found == Relation::other_version) return -1;
    if (found == Relation::passes) best = std::max(best, affinity(all[member], part));
  }
  return best;
}

profile::Note not_joined(const Part& a, const Part& b) {
  const auto clause = counts_disagree(a.profile, b.profile, pair_launches(a.profile, b.profile));
  return {"passes-disagree"_id,
          fmt::format("{} and {} have the same launches, but are not joined as passes: {}. Compare "
                      "two versions with 'memroof diff', or join them with --combine passes.",
                      a.origin.string(), b.origin.string(), clause.value_or(""))};
}

}  // namespace

std::vector<std::vector<std::size_t>> group_passes(const std::vector<Part>& parts,
                                                   std::vector<profile::Note>& warnings) {
  std::vector<Traits> traits;
  traits.reserve(parts.size());
  for (const auto& part : parts) traits.emplace_back(part.profile);

  // A profile that joins several processes goes first, so that each of its sources finds it.
  std::vector<std::size_t> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t part) { return parts[part].profile.processes.size(); });

  std::vector<std::vector<std::size_t>> groups;
  for (const std::size_t part : order) {
    std::vector<std::size_t>* best_group = nullptr;
    int best_fit = -1;
    std::optional<std::size_t> other_version;
    for (auto& group : groups) {
      if (const int found = fit(traits[part], group, traits, other_version); found > best_fit) {
        best_fit = found;
        best_group = &group;
      }
    }
    if (best_group == nullptr && other_version) {
      warnings.push_back(not_joined(parts[*other_version], parts[part]));
    }
    (best_group != nullptr ? *best_group : groups.emplace_back()).push_back(part);
  }
  std::ranges::sort(groups);
  return groups;
}

bool same_execution(const profile::Profile& a, const profile::Profile& b) {
  return are_one_execution(Traits(a), Traits(b));
}

}  // namespace memroof::import
