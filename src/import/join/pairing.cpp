#include "import/join/pairing.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <tuple>

namespace memroof::import {
namespace {

using profile::Id;
using profile::Launch;
using profile::no_id;
using profile::Profile;

// Pairs rows one to one, by each test in turn.
std::vector<Id> pair_rows(std::size_t base_rows, std::size_t other_rows,
                          std::initializer_list<std::function<bool(Id base, Id other)>> tests) {
  std::vector<Id> counterpart(other_rows, no_id);
  std::vector<bool> taken(base_rows);
  for (const auto& test : tests) {
    for (Id other = 0; other < other_rows; ++other) {
      for (Id base = 0; base < base_rows && counterpart[other] == no_id; ++base) {
        if (taken[base] || !test(base, other)) continue;
        counterpart[other] = base;
        taken[base] = true;
      }
    }
  }
  return counterpart;
}

std::vector<bool> rows_that_launch(const Profile& profile, std::size_t rows, auto id) {
  std::vector<bool> used(rows);
  for (const auto& launch : profile.launches) used[launch.*id] = true;
  return used;
}

// A rerun may land on another GPU, and formats number GPUs differently, so order decides last.
std::vector<Id> pair_devices(const Profile& base, const Profile& other) {
  const auto& ours = base.devices;
  const auto& theirs = other.devices;
  const auto we_use = rows_that_launch(base, ours.size(), &profile::Work::device);
  const auto they_use = rows_that_launch(other, theirs.size(), &profile::Work::device);
  const auto used = [&](Id a, Id b) { return we_use[a] && they_use[b]; };
  const auto same_uuid = [&](Id a, Id b) {
    return !ours[a].uuid.empty() && ours[a].uuid == theirs[b].uuid;
  };
  const auto same_ordinal = [&](Id a, Id b) { return ours[a].ordinal == theirs[b].ordinal; };
  return pair_rows(ours.size(), theirs.size(),
                   {[&](Id a, Id b) { return used(a, b) && same_uuid(a, b); },
                    [&](Id a, Id b) { return used(a, b) && same_ordinal(a, b); }, used, same_uuid,
                    same_ordinal});
}

// What tells a job's processes apart, which start in any order and get new pids in each pass.
struct Habits {
  std::set<Id> devices;  // as the base numbers them
  std::set<std::string> kernels;
};

std::vector<Habits> habits_in(const Profile& profile, std::span<const Id> base_devices) {
  std::set<std::tuple<Id, Id, Id>> seen;
  for (const auto& launch : profile.launches)
    seen.emplace(launch.process, launch.device, launch.kernel);
  std::vector<Habits> habits(profile.processes.size());
  for (const auto& [process, device, kernel] : seen) {
    habits[process].devices.insert(base_devices.empty() ? device : base_devices[device]);
    habits[process].kernels.insert(profile.kernels[kernel].name);
  }
  return habits;
}

std::vector<Id> pair_processes(const Profile& base, const Profile& other,
                               std::span<const Id> devices) {
  const auto& ours = base.processes;
  const auto& theirs = other.processes;
  const auto we = habits_in(base, {});
  const auto they = habits_in(other, devices);
  const auto same_pid = [&](Id a, Id b) { return ours[a].pid && ours[a].pid == theirs[b].pid; };
  const auto same_gpus = [&](Id a, Id b) {
    return !we[a].devices.empty() && we[a].devices == they[b].devices;
  };
  const auto same_work = [&](Id a, Id b) {
    return same_gpus(a, b) && we[a].kernels == they[b].kernels;
  };
  return pair_rows(
      ours.size(), theirs.size(),
      {[&](Id a, Id b) { return ours[a].rank && ours[a].rank == theirs[b].rank; },
       [&](Id a, Id b) { return same_work(a, b) && same_pid(a, b); }, same_work,
       [&](Id a, Id b) { return same_gpus(a, b) && same_pid(a, b); }, same_gpus, same_pid,
       [&](Id a, Id b) { return !we[a].devices.empty() && !they[b].devices.empty(); },
       [](Id /*base*/, Id /*other*/) { return true; }});
}

bool knows_shapes(const Profile& profile) {
  return std::ranges::all_of(profile.launches, [&](const Launch& launch) {
    const auto& shape = profile.shapes[launch.shape];
    return shape.grid[0] != 0 && shape.block[0] != 0;
  });
}

// Tools differ in the spaces of a name, and in whether they print the return type.
std::string comparable_name(std::string name) {
  if (name.starts_with("void ")) name.erase(0, 5);
  std::erase(name, ' ');
  return name;
}

template <typename Sizes>
std::uint64_t volume(const Sizes& sizes) {
  return std::accumulate(
      sizes.begin(), sizes.end(), std::uint64_t{1},
      [](std::uint64_t all, std::uint64_t size) { return all * std::max<std::uint64_t>(size, 1); });
}

// rocprofv3's CSV gives a grid as one 32-bit count of work-items. That wraps, and hides partial
// workgroups.
bool could_be_flattened(const profile::Shape& whole, const profile::Shape& flat) {
  const std::uint64_t threads = volume(whole.block);
  if (threads != volume(flat.block) && volume(flat.block) > 1) return false;
  if (volume(whole.grid) == volume(flat.grid) ||
      volume(whole.grid) >= (std::uint64_t{1} << 32) / threads)
    return true;
  std::uint64_t least_items = 1;
  for (std::size_t axis = 0; axis < 3; ++axis)
    least_items *= (std::max<std::uint64_t>(whole.grid[axis], 1) - 1) * whole.block[axis] + 1;
  return flat.grid[0] == volume(flat.grid) && flat.grid[0] < volume(whole.grid) &&
         flat.grid[0] * threads >= least_items;
}

struct Candidate {
  Id identity = 0;
  Id process = 0;  // of the base
  std::uint32_t dispatch = 0;
  Id launch = 0;
  std::int64_t start_ns = 0;
};

// Numbers the identities met on both sides.
class Identities {
 public:
  explicit Identities(bool by_shape) : by_shape_(by_shape) {}

  // `pairing` is null for the base.
  std::vector<Candidate> of(const Profile& profile, const Pairing* pairing) {
    std::vector<Id> names;
    names.reserve(profile.kernels.size());
    for (const auto& kernel : profile.kernels) {
      names.push_back(number(names_, comparable_name(kernel.name)));
    }
    std::vector<Candidate> candidates;
    candidates.reserve(profile.launches.size());
    for (const auto& launch : profile.launches) {
      const auto& shape = profile.shapes[launch.shape];
      const Id process = pairing ? pairing->processes[launch.process] : Id(launch.process);
      const Id device = pairing ? pairing->devices[launch.device] : Id(launch.device);
      const Key key(process, device, names[launch.kernel], by_shape_ ? volume(shape.grid) : 0,
                    by_shape_ ? volume(shape.block) : 0);
      candidates.push_back({number(keys_, key), process, launch.dispatch,
                            static_cast<Id>(candidates.size()), launch.start_ns});
    }
    return candidates;
  }

 private:
  using Key = std::tuple<Id, Id, Id, std::uint64_t, std::uint64_t>;

  template <typename Value>
  static Id number(std::map<Value, Id>& known, const Value& value) {
    return known.try_emplace(value, static_cast<Id>(known.size())).first->second;
  }

  bool by_shape_;
  std::map<std::string, Id> names_;
  std::map<Key, Id> keys_;
};

struct Matches {
  std::vector<std::pair<Id, Id>> launches;  // the base's, the other's
  bool identities_agree = true;
};

// Pairs the candidates of equal keys, in order of dispatch.
template <typename Key>
Matches match_on(std::vector<Candidate>& base, std::vector<Candidate>& other, Key key) {
  const auto order = [&](const Candidate& c) { return std::tuple(key(c), c.dispatch, c.launch); };
  std::ranges::sort(base, {}, order);
  std::ranges::sort(other, {}, order);
  Matches matches;
  for (auto a = base.begin(), b = other.begin(); a != base.end() && b != other.end();) {
    if (key(*a) < key(*b)) {
      ++a;
    } else if (key(*b) < key(*a)) {
      ++b;
    } else {
      matches.identities_agree &= a->identity == b->identity;
      matches.launches.emplace_back((a++)->launch, (b++)->launch);
    }
  }
  return matches;
}

Matches best_matches(std::vector<Candidate> base, std::vector<Candidate> other, bool both_timed) {
  if (both_timed) {
    auto by_time =
        match_on(base, other, [](const Candidate& c) { return std::pair(c.identity, c.start_ns); });
    if (by_time.launches.size() == std::min(base.size(), other.size())) return by_time;
  }
  auto in_order = match_on(base, other, [](const Candidate& c) { return c.identity; });
  if (in_order.launches.size() == std::max(base.size(), other.size())) return in_order;
  // A pass that holds only some launches keeps their dispatch ids, but not their order's numbers.
  auto by_dispatch =
      match_on(base, other, [](const Candidate& c) { return std::pair(c.process, c.dispatch); });
  return by_dispatch.identities_agree && !by_dispatch.launches.empty() ? by_dispatch : in_order;
}

}  // namespace

Pairing pair_launches(const Profile& base, const Profile& other) {
  Pairing pairing{.devices = pair_devices(base, other),
                  .launches = std::vector<Id>(other.launches.size(), no_id)};
  pairing.processes = pair_processes(base, other, pairing.devices);
  const auto all_timed = [](const Profile& p) {
    return std::ranges::all_of(p.launches, &Launch::timed);
  };
  const auto match = [&](bool by_shape) {
    Identities identities(by_shape);
    auto ours = identities.of(base, nullptr);
    return best_matches(std::move(ours), identities.of(other, &pairing),
                        all_timed(base) && all_timed(other));
  };
  const bool by_shape = knows_shapes(base) && knows_shapes(other);
  Matches matches = match(by_shape);
  if (by_shape && matches.launches.size() < std::min(base.launches.size(), other.launches.size())) {
    Matches by_name = match(false);
    const auto could_be_one = [&](const auto& pair) {
      const auto& ours = base.shapes[base.launches[pair.first].shape];
      const auto& theirs = other.shapes[other.launches[pair.second].shape];
      return could_be_flattened(ours, theirs) || could_be_flattened(theirs, ours);
    };
    if (by_name.launches.size() > matches.launches.size() &&
        std::ranges::all_of(by_name.launches, could_be_one))
      matches = std::move(by_name);
  }
  for (const auto& [ours, theirs] : matches.launches) pairing.launches[theirs] = ours;
  pairing.paired_launches = matches.launches.size();
  return pairing;
}

profile::CounterTable paired_rows(const profile::CounterTable& table, std::span<const Id> pairs) {
  profile::CounterTable kept{.counters = table.counters};
  const std::size_t width = table.counters.size();
  for (std::size_t row = 0; row < table.launches.size(); ++row) {
    if (pairs[table.launches[row]] == no_id) continue;
    kept.launches.push_back(pairs[table.launches[row]]);
    kept.duration_ns.push_back(table.duration_ns[row]);
    const auto values = std::span(table.values).subspan(row * width, width);
    kept.values.insert(kept.values.end(), values.begin(), values.end());
  }
  return kept;
}

}  // namespace memroof::import
