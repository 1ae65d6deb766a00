#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "guest/footprint/buffers.hpp"

namespace memroof::guest::footprint {

// Turns what one piece of work read, or what it wrote, into extents of buffers. Where a buffer
// would have too many, near ones are joined across their holes; the count of bytes stays exact.
class ExtentList {
 public:
  static constexpr std::size_t most_in_a_buffer = 128;

  // Keeps references to both. Buffers' records go to `out` as they are met.
  ExtentList(Buffers& buffers, spool::Buffer& out, bool written)
      : buffers_(&buffers), out_(&out), written_(written) {}

  // Call these in rising order of address.
  void add_range(std::uint64_t address, std::uint64_t bytes);
  void add_sectors(std::uint64_t address, std::span<const std::uint32_t> bits);

  // Writes the extents' records.
  void finish();

 private:
  void add_to_buffer(std::uint64_t offset, std::uint64_t bytes);

  Buffers* buffers_;
  spool::Buffer* out_;
  bool written_;
  Buffers::Place place_;
  std::vector<spool::Extent> extents_;  // in that place
  std::uint64_t joined_gap_bytes_ = 0;
};

}  // namespace memroof::guest::footprint
