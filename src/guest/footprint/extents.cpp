#include "guest/footprint/extents.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "guest/footprint/sector_map.hpp"

namespace memroof::guest::footprint {
namespace {

void append_or_join(std::vector<spool::Extent>& extents, const spool::Extent& next,
                    std::uint64_t gap_bytes) {
  if (extents.empty() ||
      next.offset - extents.back().offset - extents.back().span_bytes > gap_bytes) {
    extents.push_back(next);
    return;
  }
  extents.back().span_bytes = next.offset + next.span_bytes - extents.back().offset;
  extents.back().bytes += next.bytes;
}

}  // namespace

void ExtentList::add_range(std::uint64_t address, std::uint64_t bytes) {
  for (const std::uint64_t end = address + bytes; address < end; address = place_.end) {
    if (address >= place_.end) {
      finish();
      place_ = buffers_->find(address, *out_);
      // A buffer's last sector belongs to it whole.
      if (place_.end % sector_bytes != 0 && place_.end != UINT64_MAX)
        place_.end = (place_.end | (sector_bytes - 1)) + 1;
    }
    add_to_buffer(address - place_.base, std::min(end, place_.end) - address);
  }
}

void ExtentList::add_to_buffer(std::uint64_t offset, std::uint64_t bytes) {
  append_or_join(extents_,
                 {offset, bytes, bytes, place_.buffer, static_cast<std::uint8_t>(written_)},
                 joined_gap_bytes_);
  while (extents_.size() > most_in_a_buffer) {
    joined_gap_bytes_ = std::max<std::uint64_t>(2 * joined_gap_bytes_, sector_bytes);
    for (const spool::Extent& extent : std::exchange(extents_, {}))
      append_or_join(extents_, extent, joined_gap_bytes_);
  }
}

void ExtentList::add_sectors(std::uint64_t address, std::span<const std::uint32_t> bits) {
  for (std::size_t word = 0; word < bits.size(); ++word) {
    const std::size_t first = word;
    while (word < bits.size() && bits[word] == UINT32_MAX) ++word;
    add_range(address + first * word_bytes, (word - first) * word_bytes);
    for (std::uint32_t left = word < bits.size() ? bits[word] : 0; left != 0;) {
      const auto from = static_cast<unsigned>(std::countr_zero(left));
      const auto count = static_cast<unsigned>(std::countr_one(left >> from));
      add_range(address + word * word_bytes + std::uint64_t{from} * sector_bytes,
                std::uint64_t{count} * sector_bytes);
      left &= left + (1U << from);
    }
  }
}

void ExtentList::finish() {
  for (const spool::Extent& extent : extents_) out_->add(extent);
  extents_.clear();
  joined_gap_bytes_ = 0;
}

}  // namespace memroof::guest::footprint
