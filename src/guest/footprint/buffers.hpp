#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "spool/writer.hpp"

namespace memroof::guest::footprint {

// The program's live allocations, and the tensors that PyTorch has cut from them. A buffer gets its
// record when work first touches it, and memory that is used again is a new buffer.
class Buffers {
 public:
  struct Place {
    std::uint32_t buffer = 0;
    std::uint64_t base = 0;  // the buffer's address
    std::uint64_t end = 0;   // up to here, addresses lie in the same buffer
  };

  void add(std::uint64_t address, const spool::MemoryBuffer& facts);
  // Returns its number, if it has a record.
  std::optional<std::uint32_t> remove(std::uint64_t address, bool is_tensor);

  // In the tensor that holds the address, else in the allocation, else in the rest of memory.
  Place find(std::uint64_t address, spool::Buffer& out);

 private:
  struct Live {
    spool::MemoryBuffer facts{.site = spool::no_site};
    std::optional<std::uint32_t> number;
  };

  std::array<std::map<std::uint64_t, Live>, 2> live_;  // allocations, then tensors
  Live rest_;
  std::uint32_t written_ = 0;
};

}  // namespace memroof::guest::footprint
