#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "analysis/loops/repetition.hpp"

namespace memroof::analysis::loops {

// A sequence, less the launches that earlier loops have taken.
class Track {
 public:
  static constexpr std::uint32_t taken = std::numeric_limits<std::uint32_t>::max();

  explicit Track(Sequence sequence);

  void take(const std::vector<Part>& steps);

  [[nodiscard]] Position size() const { return static_cast<Position>(sequence_.kinds.size()); }
  [[nodiscard]] std::uint32_t kind(Position at) const { return sequence_.kinds[at]; }
  [[nodiscard]] std::span<const std::uint32_t> kinds(Part part) const {
    return std::span(sequence_.kinds).subspan(part.first, part.size());
  }
  [[nodiscard]] double time_ns(Part part) const {
    return time_before_ns_[part.end] - time_before_ns_[part.first];
  }
  [[nodiscard]] bool is_free(Part part) const {
    return taken_before_[part.end] == taken_before_[part.first];
  }
  [[nodiscard]] bool joined(Position at) const { return at < size() && sequence_.joined[at]; }
  // By kind, of the launches that are left.
  [[nodiscard]] const std::vector<Position>& counts() const { return counts_; }
  [[nodiscard]] const std::vector<std::vector<Position>>& declared() const {
    return sequence_.declared;
  }

 private:
  void add_up();

  Sequence sequence_;
  std::vector<double> time_before_ns_;
  std::vector<Position> taken_before_;
  std::vector<Position> counts_;
};

// For each of the few anchors that come most regularly, where it comes, in ascending order.
std::vector<std::vector<Position>> find_anchors(const Track& track);

// The steps that one anchor gives.
struct Trial {
  Repetition repetition;
  Part typical;
  double time_ns = 0;  // of the steps, each less by as much as its length is not typical
};

// Nothing if the steps are too few, or alike only by chance. With `declared`, steps begin just at
// the anchors.
std::optional<Trial> try_anchor(const Track& track, std::vector<Position> anchors, bool declared);

}  // namespace memroof::analysis::loops
