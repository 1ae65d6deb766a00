#pragma once

#include <span>
#include <vector>

#include "profile/profile.hpp"

namespace memroof::analysis::footprints {

// Follows bytes from one footprint to the next. Where it cannot tell, bytes are needed: a footprint
// with a gap may read any buffer that is alive, and so may whatever was not measured. An extent
// with holes covers nothing, as it is unknown where they lie.
class Dataflow {
 public:
  // Keeps a reference to the profile.
  explicit Dataflow(const profile::Profile& profile);

  [[nodiscard]] std::span<const profile::Extent* const> extents(profile::Id footprint) const {
    return extents_[footprint];
  }

  // If one kernel did the work of the footprints from `first` to before `end`, the bytes of each
  // that it would still move. It would read each byte once, unless it has made that byte itself. It
  // would write each byte once, unless only its own parts read it.
  [[nodiscard]] std::vector<double> bytes_after_fusion(profile::Id first, profile::Id end) const;

  // Of the bytes that a footprint reads, those that nothing reads again.
  [[nodiscard]] double bytes_read_for_the_last_time(profile::Id footprint) const;

  // Of the bytes that it writes and does not read, those that nothing reads. What its own kernel
  // overwrites is left out, since that is how a program's results and a benchmark's look.
  struct Unread {
    double overwritten_bytes = 0;
    double freed_bytes = 0;
  };
  [[nodiscard]] Unread unread_bytes(profile::Id footprint) const;

 private:
  class Ranges;
  struct Fate;

  // What becomes of these bytes of a buffer after the footprint `last`.
  [[nodiscard]] Fate fate_of(profile::Id buffer, Ranges bytes, profile::Id last) const;

  const profile::Profile* profile_;
  std::vector<std::vector<const profile::Extent*>> extents_;  // by footprint; reads come first
  std::vector<std::vector<const profile::Extent*>> touches_;  // by buffer, in that order too
  std::vector<profile::Id> next_unseen_;  // by footprint: the next that has a gap or starts anew
};

}  // namespace memroof::analysis::footprints
