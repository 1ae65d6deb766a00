#include "analysis/footprints/dataflow.hpp"

#include <algorithm>
#include <map>

namespace memroof::analysis::footprints {

using profile::Extent;
using profile::Id;

// A set of offsets in one buffer.
class Dataflow::Ranges {
 public:
  Ranges() = default;
  explicit Ranges(const Extent& extent) { add(extent.offset, extent.offset + extent.span_bytes); }

  void add(const Ranges& more) {
    for (const auto& [from, to] : more.ends_) add(from, to);
  }

  // Removes what it has in common with `other`, and returns that.
  Ranges take(const Ranges& other) {
    Ranges common = within(other);
    for (const auto& [from, to] : common.ends_) remove(from, to);
    return common;
  }

  [[nodiscard]] Ranges within(const Ranges& other) const {
    if (ends_.size() > other.ends_.size()) return other.within(*this);
    Ranges common;
    for (const auto& [from, to] : ends_) {
      for (auto range = other.first_past(from); range != other.ends_.end() && range->first < to;
           ++range)
        common.ends_[std::max(from, range->first)] = std::min(to, range->second);
    }
    return common;
  }

  [[nodiscard]] double bytes() const {
    double sum = 0;
    for (const auto& [from, to] : ends_) sum += static_cast<double>(to - from);
    return sum;
  }

 private:
  using Ends = std::map<std::uint64_t, std::uint64_t>;

  [[nodiscard]] Ends::const_iterator first_past(std::uint64_t offset) const {
    const auto next = ends_.upper_bound(offset);
    return next != ends_.begin() && std::prev(next)->second > offset ? std::prev(next) : next;
  }

  void add(std::uint64_t from, std::uint64_t to) {
    if (from >= to) return;
    remove(from, to);
    ends_[from] = to;
  }

  void remove(std::uint64_t from, std::uint64_t to) {
    for (auto range = first_past(from); range != ends_.end() && range->first < to;) {
      const auto [start, end] = *range;
      range = ends_.erase(range);
      if (start < from) ends_[start] = from;
      if (end > to) range = ends_.emplace(to, end).first;
    }
  }

  Ends ends_;
};

struct Dataflow::Fate {
  Ranges needed;
  double freed_bytes = 0;
  std::map<Id, double> overwritten_bytes;  // by the footprint that does it
};

namespace {

bool is_solid(const Extent& extent) { return extent.bytes >= extent.span_bytes; }

double density_of(const Extent& extent) {
  return is_solid(extent)
             ? 1
             : static_cast<double>(extent.bytes) / static_cast<double>(extent.span_bytes);
}

}  // namespace

Dataflow::Dataflow(const profile::Profile& profile)
    : profile_(&profile),
      extents_(profile.footprints.size()),
      touches_(profile.buffers.size()),
      next_unseen_(profile.footprints.size()) {
  for (const Extent& extent : profile.extents) extents_[extent.footprint].push_back(&extent);
  for (auto& extents : extents_) {
    std::ranges::stable_sort(extents, {}, &Extent::written);
    for (const Extent* extent : extents) touches_[extent->buffer].push_back(extent);
  }
  auto unseen = static_cast<Id>(profile.footprints.size());
  for (Id row = unseen; row-- > 0;) {
    next_unseen_[row] = unseen;
    if (profile.footprints[row].gap != profile::Gap::none || profile.footprints[row].position == 0)
      unseen = row;
  }
}

Dataflow::Fate Dataflow::fate_of(Id buffer, Ranges bytes, Id last) const {
  constexpr std::ptrdiff_t most_touches = 4096;  // A pool that all work uses would take too long.
  const profile::Buffer& facts = profile_->buffers[buffer];
  if (facts.bytes == 0 || facts.is_managed) return {std::move(bytes)};  // The host may read it.
  const auto& touches = touches_[buffer];
  const auto first = std::ranges::upper_bound(
      touches, last, {}, [](const Extent* extent) { return Id(extent->footprint); });
  Fate fate;
  auto touch = first;
  for (; touch != touches.end() && (*touch)->footprint < next_unseen_[last] &&
         touch - first < most_touches;
       ++touch) {
    const Extent& extent = **touch;
    if (!extent.written) fate.needed.add(bytes.take(Ranges(extent)));
    if (extent.written && is_solid(extent))
      fate.overwritten_bytes[extent.footprint] += bytes.take(Ranges(extent)).bytes();
  }
  if (touch == touches.end() && facts.freed_after < next_unseen_[last]) {
    fate.freed_bytes = bytes.bytes();
  } else {
    fate.needed.add(bytes);
  }
  return fate;
}

std::vector<double> Dataflow::bytes_after_fusion(Id first, Id end) const {
  std::vector<double> kept(end - first);
  std::map<Id, Ranges> at_hand;
  for (Id row = first; row < end; ++row) {
    for (const Extent* extent : extents_[row]) {
      Ranges bytes(*extent);
      bytes.take(at_hand[extent->buffer]);
      if (!extent->written) kept[row - first] += density_of(*extent) * bytes.bytes();
      if (is_solid(*extent)) at_hand[extent->buffer].add(bytes);
    }
  }
  std::map<Id, Ranges> written_later;
  std::map<Id, Ranges> read_later;
  for (Id row = end; row-- > first;) {
    for (std::size_t at = extents_[row].size(); at-- > 0;) {
      const Extent& extent = *extents_[row][at];
      Ranges bytes(extent);
      if (extent.written) {
        bytes.take(written_later[extent.buffer]);
        const Fate passed_on =
            fate_of(extent.buffer, bytes.take(read_later[extent.buffer]), end - 1);
        kept[row - first] += density_of(extent) * (bytes.bytes() + passed_on.needed.bytes());
      }
      if (is_solid(extent))
        (extent.written ? written_later : read_later)[extent.buffer].add(Ranges(extent));
    }
  }
  return kept;
}

double Dataflow::bytes_read_for_the_last_time(Id footprint) const {
  double bytes = 0;
  for (const Extent* extent : extents_[footprint]) {
    if (extent->written) continue;
    const double needed = fate_of(extent->buffer, Ranges(*extent), footprint).needed.bytes();
    bytes += density_of(*extent) * (static_cast<double>(extent->span_bytes) - needed);
  }
  return bytes;
}

Dataflow::Unread Dataflow::unread_bytes(Id footprint) const {
  const profile::Footprint& own = profile_->footprints[footprint];
  Unread unread;
  std::map<Id, Ranges> read;
  for (const Extent* extent : extents_[footprint]) {
    Ranges bytes(*extent);
    if (!extent->written) {
      read[extent->buffer].add(bytes);
      continue;
    }
    bytes.take(read[extent->buffer]);
    const Fate fate = fate_of(extent->buffer, bytes, footprint);
    unread.freed_bytes += density_of(*extent) * fate.freed_bytes;
    for (const auto& [writer, overwritten] : fate.overwritten_bytes) {
      const profile::Footprint& other = profile_->footprints[writer];
      if (other.kernel != own.kernel || other.work != own.work)
        unread.overwritten_bytes += density_of(*extent) * overwritten;
    }
  }
  return unread;
}

}  // namespace memroof::analysis::footprints
