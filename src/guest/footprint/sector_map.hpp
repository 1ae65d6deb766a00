#pragma once

// This folder holds the parts of footprint mode that need no GPU: when to measure, which code has
// accesses that cannot be seen, and how a map of sectors becomes extents of buffers.
//
// This file is the layout of that map, which patched kernels fill in on the device. It has a bit
// for each sector, but only of the pages that were touched. Launches that run with no pause between
// them, as a graph's do, share one map.

#include <cstdint>

namespace memroof::guest::footprint {

inline constexpr std::uint32_t sector_shift = 5;
inline constexpr std::uint32_t sector_bytes = 1U << sector_shift;
inline constexpr std::uint32_t page_shift = 21;
inline constexpr std::uint32_t word_bytes = 32 * sector_bytes;  // that one word of bits stands for
inline constexpr std::uint32_t page_words = (1U << page_shift) / word_bytes;

// A key's upper half is the id of a launch's grid. Its lower half has a page's or an instruction's
// address without its lowest bits, and then the kind of access, which is never 0. An atomic has
// both kinds.
inline constexpr std::uint32_t instruction_shift = 4;
inline constexpr std::uint32_t kind_bits = 2;
inline constexpr std::uint32_t reads = 1;
inline constexpr std::uint32_t writes = 2;

// Each instruction has this many tallies, so that SMs seldom wait for the same one.
inline constexpr std::uint32_t stripes = 64;

// Each fills a sector.
struct Tally {
  std::uint64_t counts;  // the bytes that were asked for, and below them the sectors
  std::uint64_t first_address;
  std::uint64_t later_address;  // or 0
  std::uint64_t unused;
};
inline constexpr std::uint32_t asked_bytes_shift = 30;

// A hash table, with a key and a value for each slot.
struct Table {
  std::uint64_t* keys;
  void* values;
  std::uint64_t slots;  // a power of two
};

struct Map {
  Table pages;         // A value is a page's words.
  Table instructions;  // A value is an instruction's tallies.
  std::uint64_t overflowed;
};

}  // namespace memroof::guest::footprint
