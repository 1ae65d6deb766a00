#include "import/sites/inference.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "vocabulary/self_matches.hpp"

namespace memroof::import::sites {
namespace {

using profile::Id;
using profile::no_id;

// Without a spell or a known transition to start from, work must match this well to be placed.
constexpr std::size_t least_match = 12;
constexpr std::size_t least_kinds = 3;
// Other code may begin or end with the same few kernels as the code beside it.
constexpr std::size_t margin = 2;
constexpr std::size_t least_repeat = 16;
// An autotuner launches from one site thousands of times, and each is as good a start as the next.
constexpr std::size_t most_starts_of_site = 32;
// Work in no order at all would take time without end, so each piece pays for the search.
constexpr std::size_t steps_of_piece = 100;
constexpr std::size_t spare_steps = 1'000'000;

// One observed piece of work. A spell is a path of these, which ends in a cycle if it saw a loop.
struct Node {
  std::size_t position = 0;  // in the work
  Id site = no_id;           // without its inputs if they were others a step earlier
  Id next = no_id;
  Id previous = no_id;
};

class Inference {
 public:
  Inference(std::span<const Issued> work, SiteTable& table) : work_(work), table_(&table) {
    for (std::size_t first = 0, end = 1; first < work.size(); first = end++) {
      while (end < work.size() && work[end].spell == work[first].spell) ++end;
      if (work[first].spell != 0) add_spell(first, end);
    }
  }

  std::vector<Id> sites() {
    std::vector<Id> sites(work_.size(), no_id);
    if (nodes_.empty()) return sites;
    std::vector<bool> resized(work_.size());
    follow(/*forwards=*/true, resized, [&](std::size_t at, Id site) { sites[at] = site; });
    follow(/*forwards=*/false, resized, [&](std::size_t at, Id site) {
      sites[at] = sites[at] == no_id ? site : table_->common(sites[at], site);
    });
    // A kernel's grid may hide a change of size that those of its step show.
    for (std::size_t at = 0, done = 0; at < work_.size(); ++at) {
      if (!resized[at]) continue;
      for (done = std::max(done, at - std::min(at, longest_step_));
           done < std::min(work_.size(), at + longest_step_); ++done)
        sites[done] = table_->without_inputs(sites[done]);
    }
    for (std::size_t at = 0; at < work_.size(); ++at) {
      if (!steady_inputs_.contains(table_->inputs_of(sites[at])))
        sites[at] = table_->without_inputs(sites[at]);
      if (work_[at].site != no_id) sites[at] = work_[at].site;
    }
    return sites;
  }

 private:
  struct Match {
    std::vector<Id> starts;  // the nodes from which the longest match begins
    std::size_t length = 0;
    bool breaks_off = false;  // other work follows it
  };

  void add_spell(std::size_t first, std::size_t end) {
    const auto base = static_cast<Id>(nodes_.size());
    const std::size_t count = end - first;
    std::vector<std::uint64_t> keys(count);
    for (std::size_t at = count; at-- > 0;) keys[at] = key_of(work_[first + at]);
    const std::vector<std::size_t> repeats = self_matches_from_end(keys, count);
    std::size_t period = std::ranges::max_element(repeats) - repeats.begin();
    const std::size_t repeated = repeats[period];
    if (repeated < std::min(period, least_repeat)) period = 0;

    std::unordered_map<Id, std::size_t> starts_of_site;
    for (std::size_t at = 0; at < count; ++at) {
      const Issued& piece = work_[first + at];
      const bool in_cycle = at + period >= count;
      const bool seen_before = period > 0 && at + repeated >= count;
      const auto node = static_cast<Id>(base + at);
      nodes_.push_back(
          {first + at,
           seen_before ? table_->common(piece.site, work_[first + at - period].site) : piece.site,
           at + 1 < count ? node + 1 : no_id, at > 0 ? node - 1 : no_id});
      // The cycle stands for the earlier steps that repeat it.
      const bool adds_start =
          in_cycle || (at + period + repeated < count &&
                       ++starts_of_site[table_->without_inputs(piece.site)] <= most_starts_of_site);
      if (piece.site != no_id && adds_start) by_kind_[piece.kind].push_back(node);
      if (at > 0)
        transitions_.emplace(table_->without_inputs(work_[first + at - 1].site),
                             table_->without_inputs(piece.site));
    }
    if (period == 0) return;
    note_steady_inputs(work_.subspan(first, count), period, std::max(period, repeated));
    const auto cycle = static_cast<Id>(nodes_.size() - period);
    nodes_.back().next = cycle;
    nodes_[cycle].previous = static_cast<Id>(nodes_.size() - 1);
    longest_step_ = std::max(longest_step_, period);
  }

  // The first step often has more work, such as an optimiser's set-up. So each of the `latest`
  // calls is held against the nearest of its like that is at least a period earlier.
  void note_steady_inputs(std::span<const Issued> spell, std::size_t period, std::size_t latest) {
    std::unordered_map<std::uint64_t, Id> earlier;
    for (std::size_t at = period; at < spell.size(); ++at) {
      earlier[key_of(spell[at - period])] = spell[at - period].site;
      const auto like = earlier.find(key_of(spell[at]));
      if (at + latest >= spell.size() && like != earlier.end() && like->second == spell[at].site)
        steady_inputs_.insert(table_->inputs_of(like->second));
    }
  }

  std::uint64_t key_of(const Issued& piece) {
    return std::uint64_t{piece.kind} << 32 | table_->without_inputs(piece.site);
  }

  [[nodiscard]] Id node_at(std::size_t position) const {
    return static_cast<Id>(std::ranges::lower_bound(nodes_, position, {}, &Node::position) -
                           nodes_.begin());
  }
  // Each direction counts its own steps from 0.
  [[nodiscard]] std::size_t position_of(std::size_t step) const {
    return forwards_ ? step : work_.size() - 1 - step;
  }
  [[nodiscard]] const Issued& work_at(std::size_t step) const { return work_[position_of(step)]; }
  [[nodiscard]] Id after(Id node) const {
    return forwards_ ? nodes_[node].next : nodes_[node].previous;
  }
  [[nodiscard]] bool pauses_before(std::size_t step) const {
    return work_at(forwards_ ? step : step - 1).after_pause != 0;
  }

  bool fits(Id node, const Issued& piece) {
    if (node == no_id || work_[nodes_[node].position].kind != piece.kind) return false;
    const Id known = nodes_[node].site;
    return piece.site == no_id || known == no_id ||
           table_->without_inputs(known) == table_->without_inputs(piece.site);
  }

  Match longest_match(std::size_t first, const std::vector<Id>& starts) {
    std::vector<std::pair<Id, Id>> paths;  // where each began, and where it is
    paths.reserve(starts.size());
    for (const Id start : starts) paths.emplace_back(start, start);
    Match match{.length = 1};
    for (std::size_t step = first + 1; step < work_.size() && paths.size() < steps_left_;
         ++step, ++match.length) {
      steps_left_ += steps_of_piece - paths.size();
      const Issued& piece = work_at(step);
      if (piece.spell != 0 && piece.spell != work_at(step - 1).spell) break;
      const auto goes_on = [&](const auto& path) { return fits(after(path.second), piece); };
      match.breaks_off = pauses_before(step) || std::ranges::none_of(paths, goes_on);
      if (match.breaks_off) break;
      std::erase_if(paths, std::not_fn(goes_on));
      for (auto& path : paths) path.second = after(path.second);
    }
    for (const auto& path : paths) match.starts.push_back(path.first);
    return match;
  }

  [[nodiscard]] bool is_telling(std::size_t first, std::size_t length) const {
    std::set<std::uint32_t> kinds;
    for (std::size_t step = first; step < first + length && kinds.size() < least_kinds; ++step)
      kinds.insert(work_at(step).kind);
    return length >= least_match && kinds.size() >= least_kinds;
  }

  bool was_seen(Id from, Id to) {
    from = table_->without_inputs(from);
    to = table_->without_inputs(to);
    return from != no_id && to != no_id &&
           transitions_.contains(forwards_ ? std::pair(from, to) : std::pair(to, from));
  }

  // Where the work at `step` may lie, and whether the work before it leads there.
  std::pair<std::vector<Id>, bool> starts_for(std::size_t step, Id site_before) {
    if (work_at(step).site != no_id) return {{node_at(position_of(step))}, true};
    const std::vector<Id>& all = by_kind_[work_at(step).kind];
    if (all.size() >= steps_left_) return {};
    steps_left_ -= all.size();
    std::vector<Id> led_to;
    if (step > 0 && !pauses_before(step))
      std::ranges::copy_if(all, std::back_inserter(led_to),
                           [&](Id node) { return was_seen(site_before, nodes_[node].site); });
    return {led_to.empty() ? all : led_to, !led_to.empty()};
  }

  // What all the paths from `nodes` agree on. Work of another size than was learned is marked.
  std::vector<Id> sites_along(std::vector<Id> nodes, std::size_t step, std::size_t length,
                              std::vector<bool>& resized) {
    std::vector<Id> sites(length, no_id);
    for (std::size_t at = 0; at < length; ++at) {
      for (bool first = true; Id & node : nodes) {
        const Node& learned = nodes_[node];
        if (learned.site != no_id)
          sites[at] =
              std::exchange(first, false) ? learned.site : table_->common(sites[at], learned.site);
        if (work_[learned.position].size != work_at(step + at).size &&
            work_at(step + at).site == no_id)
          resized[position_of(step + at)] = true;
        node = after(node);
      }
    }
    return sites;
  }

  template <typename Place>
  void follow(bool forwards, std::vector<bool>& resized, Place place) {
    forwards_ = forwards;
    steps_left_ = spare_steps;
    std::vector<Id> sites;  // of the last match, which are held back until it is known what follows
    std::size_t step = 0;
    const auto place_last_match = [&](std::size_t doubtful) {
      for (std::size_t at = 0; at + doubtful < sites.size(); ++at) {
        if (sites[at] != no_id) place(position_of(step - sites.size() + at), sites[at]);
      }
      sites.clear();
    };
    for (bool broke_off = false; step < work_.size();) {
      steps_left_ += steps_of_piece;
      const auto [starts, is_led_to] = starts_for(step, sites.empty() ? no_id : sites.back());
      const bool expected = is_led_to || (step > 0 && pauses_before(step));
      place_last_match(broke_off && !expected ? margin : 0);
      Match match = starts.empty() ? Match{.length = 1} : longest_match(step, starts);
      broke_off = match.breaks_off;
      // A loop of one or two kernels matches at any length, and would be searched anew from each.
      if (!is_led_to && !is_telling(step, match.length))
        match = {.length = match.length < least_match ? 1 : match.length / 2};
      sites = sites_along(std::move(match.starts), step, match.length, resized);
      if (!is_led_to) std::fill_n(sites.begin(), std::min(margin, sites.size()), no_id);
      step += match.length;
    }
    place_last_match(0);
  }

  std::span<const Issued> work_;
  SiteTable* table_;
  std::size_t steps_left_ = 0;
  std::vector<Node> nodes_;
  std::unordered_map<std::uint32_t, std::vector<Id>> by_kind_;
  std::set<std::pair<Id, Id>> transitions_;
  std::unordered_set<Id> steady_inputs_;  // that a call had in two steps running
  std::size_t longest_step_ = 1;
  bool forwards_ = true;
};

}  // namespace

std::vector<Id> infer_sites(std::span<const Issued> work, SiteTable& table) {
  return Inference(work, table).sites();
}

}  // namespace memroof::import::sites
