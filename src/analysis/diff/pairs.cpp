#include "analysis/diff/pairs.hpp"

#include <algorithm>
#include <map>

namespace memroof::analysis::diff {
namespace {

class WorkIndex {
 public:
  explicit WorkIndex(const std::vector<Work>& list) {
    for (const auto& work : list) by_name_[work.names.front()].push_back(&work);
    // Launch times are set against each other in this order, which must not follow the times.
    for (auto& [name, same] : by_name_) std::ranges::stable_sort(same, {}, &Work::devices);
  }

  [[nodiscard]] Work sum(const std::vector<std::string>& names,
                         std::optional<profile::Id> device) const {
    Work total;
    for (const auto& name : names) {
      const auto found = by_name_.find(name);
      if (found == by_name_.end()) continue;
      for (const auto* work : found->second) {
        if (!device || work->devices.contains(*device)) total.add(*work);
      }
    }
    return total;
  }

 private:
  std::map<std::string_view, std::vector<const Work*>> by_name_;
};

}  // namespace

std::vector<Pair> pairs_of(const Matching& matching, const std::vector<Work>& before,
                           const std::vector<Work>& after, const std::vector<DevicePair>& devices) {
  const WorkIndex earlier(before);
  const WorkIndex later(after);
  std::vector<Pair> pairs;
  for (const auto& device : devices) {
    for (const auto& match : matching.matches) {
      pairs.push_back({earlier.sum(match.before, device.before),
                       later.sum(match.after, device.after), match.by});
    }
    for (const auto& leftover : matching.leftovers) {
      Pair pair{.ambiguous = leftover.ambiguous, .candidates = leftover.candidates};
      if (leftover.in_after) {
        pair.after = later.sum({leftover.name}, device.after);
      } else {
        pair.before = earlier.sum({leftover.name}, device.before);
      }
      pairs.push_back(std::move(pair));
    }
  }
  std::erase_if(pairs, [](const Pair& pair) { return pair.before.calls + pair.after.calls == 0; });
  return pairs;
}

void settle_times(Pair& pair) {
  constexpr double one_sided_factor = 10;
  Work& before = pair.before;
  Work& after = pair.after;
  if (!before.time_ns || !after.time_ns) return;
  const auto stall_ns = [](const Work& work) { return work.known_ns() - work.steady_ns.value; };
  const auto [least_ns, most_ns] = std::minmax({stall_ns(before), stall_ns(after)});
  if (most_ns > one_sided_factor * least_ns) {
    for (Work* work : {&before, &after}) {
      work->left_out_ns = stall_ns(*work);
      work->time_ns = work->steady_ns;
    }
    return;
  }
  if (!before.uneven && !after.uneven) return;
  const auto paired = paired_error(before.times_ns, after.times_ns);
  if (!paired || *paired >= std::hypot(before.time_ns->error, after.time_ns->error)) return;
  before.time_ns->error = 0;
  after.time_ns->error = *paired;
}

}  // namespace memroof::analysis::diff
