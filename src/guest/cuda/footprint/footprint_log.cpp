#include "guest/cuda/footprint/footprint_log.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "guest/footprint/extents.hpp"

namespace memroof::guest::footprint {
namespace {

void add_rows(const Rows& rows, ExtentList& list) {
  if (rows.pitch <= rows.width) return list.add_range(rows.address, rows.width * rows.count);
  for (std::uint64_t row = 0; row < rows.count; ++row)
    list.add_range(rows.address + row * rows.pitch, rows.width);
}

// A page has other bits for its atomics than for its loads and its stores.
void add_pages(std::span<const DeviceMap::Page> pages, std::uint32_t kind, ExtentList& list) {
  for (auto page = pages.begin(); page != pages.end();) {
    const std::uint64_t address = page->address;
    std::array<std::uint32_t, page_words> bits{};
    bool touched = false;
    for (; page != pages.end() && page->address == address; ++page) {
      if ((page->kind & kind) == 0) continue;
      std::ranges::transform(bits, page->bits, bits.begin(), std::bit_or());
      touched = true;
    }
    if (touched) list.add_sectors(address, bits);
  }
}

template <typename Entry>
auto of_launch(const std::vector<Entry>& entries, const Measured& launch) {
  if (!launch.module) return std::span<const Entry>();
  return std::span<const Entry>(
      std::ranges::equal_range(entries, launch.grid_id, {}, &Entry::grid_id));
}

}  // namespace

void FootprintLog::add_buffer(Session& session, std::uint64_t address,
                              const spool::MemoryBuffer& facts) {
  session.record([&](spool::Buffer&) { buffers_.add(address, facts); });
}

void FootprintLog::remove_buffer(Session& session, std::uint64_t address, bool is_tensor) {
  session.record([&](spool::Buffer& out) {
    const auto number = buffers_.remove(address, is_tensor);
    if (number && position_ > 0) out.add(spool::Release{*number});
  });
}

void FootprintLog::close(Session& session) {
  session.record([&](spool::Buffer&) {
    closed_ = true;
    position_ = 0;
  });
}

bool FootprintLog::is_open(Session& session) const {
  bool open = false;
  session.record([&](spool::Buffer&) { open = position_ > 0; });
  return open;
}

void FootprintLog::interrupt(Session& session) {
  session.record([&](spool::Buffer&) { position_ = 0; });
}

void FootprintLog::write(Session& session, std::span<const Measured> work,
                         const DeviceMap::Contents& contents) {
  session.record([&](spool::Buffer& out) {
    if (closed_) return;
    for (const Measured& piece : work) {
      spool::Footprint record = piece.record;
      record.position = position_++;
      record.name = out.name(piece.name);
      if (contents.overflowed && piece.module && record.gap == spool::Gap::none)
        record.gap = spool::Gap::no_room;
      out.add(record);
      if (record.gap != spool::Gap::none) continue;
      for (const std::uint32_t kind : {reads, writes}) {
        ExtentList list(buffers_, out, kind == writes);
        add_rows(kind == writes ? piece.target : piece.source, list);
        add_pages(of_launch(contents.pages, piece), kind, list);
        list.finish();
      }
      for (const auto& instruction : of_launch(contents.instructions, piece))
        write_instruction(piece, instruction, out);
    }
  });
}

void FootprintLog::write_instruction(const Measured& launch,
                                     const DeviceMap::Instruction& instruction,
                                     spool::Buffer& out) {
  spool::Instruction record{.buffer = spool::no_number, .cubin = spool::no_number};
  std::set<std::uint32_t> buffers;
  for (const Tally& tally : instruction.tallies) {
    record.asked_bytes += tally.counts >> asked_bytes_shift;
    record.sector_bytes += tally.counts % (std::uint64_t{1} << asked_bytes_shift) * sector_bytes;
    for (const std::uint64_t address : {tally.first_address, tally.later_address}) {
      if (address != 0) buffers.insert(buffers_.find(address, out).buffer);
    }
  }
  if (buffers.size() == 1) record.buffer = *buffers.begin();
  Module& module = *launch.module;
  if (!module.code.with_lines.empty()) {
    out.add(spool::Cubin{}, std::exchange(module.code.with_lines, {}));
    module.cubin_number = cubins_++;
  }
  const std::uint64_t offset = launch.offset_of(instruction);
  if (offset < launch.code_bytes) {
    record.cubin = module.cubin_number;
    record.address = module.code.kernels.at(launch.name).address + offset;
  }
  for (const std::uint32_t kind : {reads, writes}) {
    record.written = kind == writes ? 1 : 0;
    if ((instruction.kind & kind) != 0) out.add(record);
  }
}

}  // namespace memroof::guest::footprint
