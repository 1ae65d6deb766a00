#pragma once

// This folder says which of the user's code issued the work, and adds the work up by that.

#include <vector>

#include "analysis/scope/work_set.hpp"
#include "analysis/site_result.hpp"

namespace memroof::analysis::sites {

// A profile's distinct sites. Ranks that run the same code share theirs.
class SiteIndex {
 public:
  static constexpr profile::Id unknown = 0;

  explicit SiteIndex(const profile::Profile& profile);

  // Whether no work has a site. Buffers may still have theirs.
  [[nodiscard]] bool empty() const { return launches_.empty() && transfers_.empty(); }
  [[nodiscard]] std::size_t size() const { return facts_.size(); }
  [[nodiscard]] const SiteFacts& operator[](profile::Id site) const { return facts_[site]; }

  [[nodiscard]] profile::Id of_launch(profile::Id row) const {
    return launches_.empty() ? unknown : launches_[row];
  }
  [[nodiscard]] profile::Id of_transfer(profile::Id row) const {
    return transfers_.empty() ? unknown : transfers_[row];
  }
  [[nodiscard]] profile::Id of_buffer(profile::Id row) const { return buffers_[row]; }

  // Sites in one part of the program have the same number, which is 0 where that is unknown.
  [[nodiscard]] profile::Id part_of(profile::Id site) const { return parts_[site]; }

  // That of most of the time, from each site's share of it.
  [[nodiscard]] Place main_place(const std::map<profile::Id, double>& times_ns) const;

 private:
  std::vector<SiteFacts> facts_;
  std::vector<profile::Id> parts_;
  std::vector<profile::Id> launches_;
  std::vector<profile::Id> transfers_;
  std::vector<profile::Id> buffers_;
};

}  // namespace memroof::analysis::sites
