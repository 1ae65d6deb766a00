#pragma once

#include <memory>
#include <span>
#include <string>

#include "guest/cuda/footprint/device_map.hpp"
#include "guest/cuda/footprint/modules.hpp"
#include "guest/footprint/buffers.hpp"
#include "guest/runtime/session.hpp"

namespace memroof::guest::footprint {

// Bytes that a transfer reads or writes, in rows of `width` that start `pitch` apart.
struct Rows {
  std::uint64_t address = 0;
  std::uint64_t width = 0;
  std::uint64_t count = 0;
  std::uint64_t pitch = 0;
};

// A launch or a transfer that is measured.
struct Measured {
  spool::Footprint record{.site = spool::no_site};
  std::string name;
  std::shared_ptr<Module> module;
  std::uint64_t first_pc = 0;  // of the kernel, as it lies on the device
  std::uint64_t code_bytes = 0;
  std::uint32_t grid_id = 0;
  Rows source;
  Rows target;

  // From the kernel's start. A key keeps only the lower bits of an instruction's address.
  [[nodiscard]] std::uint64_t offset_of(const DeviceMap::Instruction& instruction) const {
    return (instruction.pc - first_pc) % (std::uint64_t{1} << (32 - kind_bits + instruction_shift));
  }
};

// Writes footprints and the buffers that they touch into the spool. Any thread may call it.
class FootprintLog {
 public:
  void add_buffer(Session& session, std::uint64_t address, const spool::MemoryBuffer& facts);
  void remove_buffer(Session& session, std::uint64_t address, bool is_tensor);

  void write(Session& session, std::span<const Measured> work, const DeviceMap::Contents& contents);
  // Some work is left out here, so the next footprint starts anew.
  void interrupt(Session& session);
  // No more footprints are written.
  void close(Session& session);
  // Whether nothing was left out since the last footprint.
  bool is_open(Session& session) const;

 private:
  void write_instruction(const Measured& launch, const DeviceMap::Instruction& instruction,
                         spool::Buffer& out);

  // The lock of Session::record guards these.
  Buffers buffers_;
  std::uint32_t position_ = 0;
  std::uint32_t cubins_ = 0;
  bool closed_ = false;
};

}  // namespace memroof::guest::footprint
