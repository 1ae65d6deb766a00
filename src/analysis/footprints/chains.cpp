#include "analysis/footprints/chains.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace memroof::analysis::footprints {
namespace {

using profile::Id;

class ChainFinder {
 public:
  ChainFinder(const profile::Profile& profile, const FootprintIndex& index, const Dataflow& flow,
              std::span<const Link> links)
      : profile_(profile), index_(index), flow_(flow), links_(links) {}

  std::vector<Chain> find() {
    for (Id row = 0; row < links_.size(); ++row) {
      if (profile_.footprints[row].position == 0) close();
      if (is_passed_over(row)) continue;
      if (!links_[row].can_fuse || !joins(row)) close();
      if (links_[row].can_fuse) add(row);
    }
    close();
    return std::move(chains_);
  }

 private:
  // A small fill or copy, such as of a counter.
  [[nodiscard]] bool is_passed_over(Id row) const {
    const profile::Footprint& footprint = profile_.footprints[row];
    const double written = index_.volume(row).write_bytes;
    return footprint.work != profile::FootprintWork::kernel && written > 0 &&
           written < least_matched_transfer_bytes;
  }

  [[nodiscard]] bool joins(Id row) const {
    if (open_.empty()) return true;
    const Link& link = links_[row];
    const auto reads_from = [&](const std::set<Id>& buffers) {
      return std::ranges::any_of(flow_.extents(row), [&](const profile::Extent* extent) {
        return !extent->written && buffers.contains(extent->buffer);
      });
    };
    if (link.module_call != links_[open_.front()].module_call || reads_from(sums_)) return false;
    if (link.is_users_own && reads_neighbours(row)) return false;
    if (link.module_call != 0) return true;
    const auto is_same = [&](Id other) {
      return profile_.footprints[other].kernel == profile_.footprints[row].kernel &&
             links_[other].site == link.site;
    };
    return reads_from(touched_) && std::ranges::none_of(open_, is_same);
  }

  // Then it needs the results of other threads, and may not start before all have ended.
  [[nodiscard]] bool reads_neighbours(Id row) const {
    constexpr double most_times_read = 1.5;
    constexpr double least_share = 0.1;
    return std::ranges::any_of(index_.uses(row), [&](const BufferUse& use) {
      return use.read_bytes > least_share * index_.volume(row).read_bytes &&
             use.times_read().value_or(INFINITY) > most_times_read;
    });
  }

  void add(Id row) {
    constexpr double largest_sum_bytes = 64;
    open_.push_back(row);
    const Volume& volume = index_.volume(row);
    for (const profile::Extent* extent : flow_.extents(row)) {
      touched_.insert(extent->buffer);
      const bool is_sum = extent->written &&
                          static_cast<double>(extent->bytes) <= largest_sum_bytes &&
                          volume.read_bytes >= least_matched_transfer_bytes;
      if (is_sum) sums_.insert(extent->buffer);
    }
  }

  void close() {
    std::map<Id, std::set<Id>> users;
    for (const Id row : open_) {
      for (const profile::Extent* extent : flow_.extents(row)) users[extent->buffer].insert(row);
    }
    Chain chain;
    const auto kept = open_.size() > 1 ? flow_.bytes_after_fusion(open_.front(), open_.back() + 1)
                                       : std::vector<double>();
    double saved_bytes = 0;
    for (const Id row : open_) {
      const auto is_shared = [&](const profile::Extent* extent) {
        return users[extent->buffer].size() > 1;
      };
      if (std::ranges::none_of(flow_.extents(row), is_shared)) continue;
      chain.members.push_back(row);
      chain.kept_bytes.push_back(kept[row - open_.front()]);
      saved_bytes += index_.volume(row).bytes() - chain.kept_bytes.back();
    }
    if (saved_bytes > 0) chains_.push_back(std::move(chain));
    open_.clear();
    touched_.clear();
    sums_.clear();
  }

  const profile::Profile& profile_;
  const FootprintIndex& index_;
  const Dataflow& flow_;
  std::span<const Link> links_;
  std::vector<Chain> chains_;
  std::vector<Id> open_;
  std::set<Id> touched_;  // buffers, as are the next
  std::set<Id> sums_;
};

}  // namespace

std::vector<Chain> find_chains(const profile::Profile& profile, const FootprintIndex& index,
                               const Dataflow& flow, std::span<const Link> links) {
  return ChainFinder(profile, index, flow, links).find();
}

std::vector<Handover> handovers_in(const Chain& chain, const Dataflow& flow) {
  using Touch = std::pair<std::size_t, const profile::Extent*>;
  std::vector<Handover> handovers;
  std::map<Id, std::vector<Touch>> touches;  // by buffer
  for (std::size_t at = 0; at < chain.members.size(); ++at) {
    for (const profile::Extent* extent : flow.extents(chain.members[at])) {
      std::vector<Touch>& earlier = touches[extent->buffer];
      const auto overlaps = [&](const Touch& touch) {
        return touch.first < at && touch.second->offset < extent->offset + extent->span_bytes &&
               extent->offset < touch.second->offset + touch.second->span_bytes;
      };
      const auto last = extent->written ? earlier.rend()
                                        : std::find_if(earlier.rbegin(), earlier.rend(), overlaps);
      if (last != earlier.rend()) handovers.push_back({last->first, at, last->second->written});
      earlier.emplace_back(at, extent);
    }
  }
  return handovers;
}

}  // namespace memroof::analysis::footprints
