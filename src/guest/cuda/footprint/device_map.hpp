#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "guest/cuda/footprint/sanitizer.hpp"
#include "guest/footprint/sector_map.hpp"

namespace memroof::guest::footprint {

// One context's map of sectors: the host's side of sector_map.hpp. Any member may throw
// sanitizer::Error. Its memory goes with the context.
class DeviceMap {
 public:
  struct Page {
    std::uint32_t grid_id;
    std::uint64_t address;
    std::uint32_t kind;
    std::span<const std::uint32_t> bits;
  };
  struct Instruction {
    std::uint32_t grid_id;
    std::uint64_t pc;  // only its lower bits
    std::uint32_t kind;
    std::span<const Tally> tallies;
  };
  // Both lists are in the order of their fields. They are valid until the next call of any member.
  struct Contents {
    std::vector<Page> pages;
    std::vector<Instruction> instructions;
    bool overflowed = false;
  };

  explicit DeviceMap(CUcontext context);

  // Makes the map, or a larger one after an overflow. Call it before the first launch that uses it.
  void prepare(Sanitizer_StreamHandle stream);
  // What the callbacks on the device are to be given.
  [[nodiscard]] const void* data() const { return header_; }
  // Fetches what the finished launches have left, and clears it.
  Contents take(Sanitizer_StreamHandle stream);

 private:
  struct Slot {
    std::uint64_t key;
    std::size_t offset;  // of its value in `fetched_`
  };

  void allocate(Sanitizer_StreamHandle stream);
  void fetch(const void* source, std::size_t bytes, void* target, Sanitizer_StreamHandle stream);
  std::vector<Slot> take_table(const Table& table, std::size_t value_bytes,
                               Sanitizer_StreamHandle stream);

  CUcontext context_;
  Map map_{};
  std::uint64_t wanted_page_slots_ = 1U << 12;
  char* header_ = nullptr;
  void* pinned_ = nullptr;  // The library refuses to copy much into pageable memory.
  std::vector<std::uint64_t> fetched_;
};

}  // namespace memroof::guest::footprint
