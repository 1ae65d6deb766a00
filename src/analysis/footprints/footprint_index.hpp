#pragma once

// This folder gives launches the distinct bytes that footprint mode measured, and follows data from
// the work that writes it to the work that reads it.

#include <span>
#include <vector>

#include "analysis/footprint_result.hpp"
#include "analysis/footprints/matching.hpp"
#include "analysis/sites/site_index.hpp"
#include "vocabulary/known.hpp"

namespace memroof::analysis::footprints {

// Buffers of one size from one line of the program. A tensor that each step makes anew is one
// group.
struct BufferGroup {
  std::string name;
  std::uint64_t bytes = 0;  // of one
  profile::Id site = sites::SiteIndex::unknown;
};

class FootprintIndex {
 public:
  // Keeps a reference to the profile.
  FootprintIndex(const profile::Profile& profile, const sites::SiteIndex& sites);

  [[nodiscard]] bool empty() const { return volumes_.empty(); }

  // A row of Profile::footprints, or no_id.
  [[nodiscard]] profile::Id of(scope::WorkRef work) const {
    return empty() ? profile::no_id
                   : (work.transfer ? matches_.transfers : matches_.launches)[work.row];
  }
  [[nodiscard]] profile::Id typical(profile::Id footprint) const {
    return matches_.typical[footprint];
  }

  // Of its sectors; all 0 if it has a gap.
  [[nodiscard]] const Volume& volume(profile::Id footprint) const { return volumes_[footprint]; }
  // Without the parts of those sectors that no thread asked for, and the most in any measured step.
  [[nodiscard]] const Volume& needed(profile::Id footprint) const {
    return needed_[typical(footprint)];
  }
  [[nodiscard]] const std::vector<BufferUse>& uses(profile::Id footprint) const {
    return uses_[footprint];
  }

  [[nodiscard]] const std::vector<BufferGroup>& groups() const { return groups_; }

  // For launches of one kernel.
  [[nodiscard]] Known<FootprintResult> total(std::span<const profile::Id> launches) const;

 private:
  void group_buffers(const sites::SiteIndex& sites);
  void add_uses(profile::Id footprint, std::span<const profile::Extent* const> extents);

  const profile::Profile* profile_;
  std::vector<BufferGroup> groups_;
  std::vector<profile::Id> group_of_buffer_;
  // These are by footprint.
  std::vector<Volume> volumes_;
  std::vector<Volume> needed_;
  std::vector<std::vector<BufferUse>> uses_;  // without names
  std::vector<std::vector<profile::Access>> accesses_;
  Matches matches_;
};

// As a clause.
std::string_view why_unknown(profile::Gap gap);

}  // namespace memroof::analysis::footprints
