#include "guest/cuda/footprint/device_map.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

namespace memroof::guest::footprint {
namespace {

constexpr std::size_t header_bytes = 256;
constexpr std::size_t pinned_bytes = std::size_t{4} << 20;
constexpr std::size_t page_value_bytes = page_words * sizeof(std::uint32_t);
constexpr std::size_t tallies_bytes = stripes * sizeof(Tally);

auto fields_of(std::uint64_t key) {
  return std::tuple(static_cast<std::uint32_t>(key >> 32), (key & UINT32_MAX) >> kind_bits,
                    static_cast<std::uint32_t>(key) & (reads | writes));
}

}  // namespace

DeviceMap::DeviceMap(CUcontext context) : context_(context) {
  MEMROOF_SANITIZER(sanitizerAllocHost, context_, &pinned_, pinned_bytes);
}

void DeviceMap::prepare(Sanitizer_StreamHandle stream) {
  if (map_.pages.slots < wanted_page_slots_) allocate(stream);
}

void DeviceMap::allocate(Sanitizer_StreamHandle stream) {
  const std::size_t pages = wanted_page_slots_;
  const std::size_t instructions = 2 * pages;
  const std::size_t bytes = header_bytes + pages * (sizeof(std::uint64_t) + page_value_bytes) +
                            instructions * (sizeof(std::uint64_t) + tallies_bytes);
  void* larger = nullptr;
  // If there is no room for a larger map, the present one serves the smaller launches.
  if (header_ != nullptr) wanted_page_slots_ = map_.pages.slots;
  MEMROOF_SANITIZER(sanitizerAlloc, context_, &larger, bytes);
  header_ = static_cast<char*>(larger);  // To free the smaller one would wait for the open launch.
  char* next = header_ + header_bytes;
  const auto lay_out = [&](std::size_t slots, std::size_t value_bytes) {
    char* keys = std::exchange(next, next + slots * (sizeof(std::uint64_t) + value_bytes));
    return Table{reinterpret_cast<std::uint64_t*>(keys), keys + slots * sizeof(std::uint64_t),
                 slots};
  };
  map_ = {lay_out(pages, page_value_bytes), lay_out(instructions, tallies_bytes)};
  wanted_page_slots_ = pages;
  std::memcpy(pinned_, &map_, sizeof map_);
  MEMROOF_SANITIZER(sanitizerMemset, larger, 0, bytes, stream);
  MEMROOF_SANITIZER(sanitizerMemcpyHostToDeviceAsync, header_, pinned_, sizeof map_, stream);
  MEMROOF_SANITIZER(sanitizerStreamSynchronize, stream);
}

void DeviceMap::fetch(const void* source, std::size_t bytes, void* target,
                      Sanitizer_StreamHandle stream) {
  for (std::size_t done = 0; done < bytes; done += pinned_bytes) {
    const std::size_t piece = std::min(pinned_bytes, bytes - done);
    MEMROOF_SANITIZER(sanitizerMemcpyDeviceToHost, pinned_,
                      static_cast<char*>(const_cast<void*>(source)) + done, piece, stream);
    std::memcpy(static_cast<char*>(target) + done, pinned_, piece);
  }
}

std::vector<DeviceMap::Slot> DeviceMap::take_table(const Table& table, std::size_t value_bytes,
                                                   Sanitizer_StreamHandle stream) {
  const auto [keys, values, slots] = table;
  // A call of the driver costs as much as copying this much.
  constexpr std::size_t least_skipped_bytes = std::size_t{256} << 10;
  std::vector<std::uint64_t> key_in(slots);
  fetch(keys, slots * sizeof *keys, key_in.data(), stream);
  std::vector<Slot> used;
  for (std::size_t first = 0; first < slots; ++first) {
    if (key_in[first] == 0) continue;
    const std::size_t offset = fetched_.size() * sizeof(std::uint64_t);
    std::size_t last = first;
    for (std::size_t slot = first;
         slot < slots && (slot - last) * value_bytes <= least_skipped_bytes; ++slot) {
      if (key_in[slot] == 0) continue;
      used.push_back({key_in[slot], offset + (slot - first) * value_bytes});
      last = slot;
    }
    char* source = static_cast<char*>(values) + first * value_bytes;
    const std::size_t bytes = (last - first + 1) * value_bytes;
    fetched_.resize((offset + bytes) / sizeof(std::uint64_t));
    fetch(source, bytes, &fetched_[offset / sizeof(std::uint64_t)], stream);
    MEMROOF_SANITIZER(sanitizerMemset, source, 0, bytes, stream);
    first = last;
  }
  MEMROOF_SANITIZER(sanitizerMemset, keys, 0, slots * sizeof *keys, stream);
  std::ranges::sort(used, {}, &Slot::key);
  return used;
}

DeviceMap::Contents DeviceMap::take(Sanitizer_StreamHandle stream) {
  constexpr std::uint64_t growth = 4;
  constexpr std::uint64_t most_page_slots = 1U << 18;
  fetched_.clear();
  Map found{};
  fetch(header_, sizeof found, &found, stream);
  const auto pages = take_table(map_.pages, page_value_bytes, stream);
  const auto instructions = take_table(map_.instructions, tallies_bytes, stream);
  MEMROOF_SANITIZER(sanitizerMemset, header_ + offsetof(Map, overflowed), 0, sizeof map_.overflowed,
                    stream);
  MEMROOF_SANITIZER(sanitizerStreamSynchronize, stream);

  Contents contents{.overflowed = found.overflowed != 0};
  // A table that is half full is slow already.
  if (contents.overflowed || 2 * pages.size() > map_.pages.slots ||
      2 * instructions.size() > map_.instructions.slots)
    wanted_page_slots_ = std::min(growth * map_.pages.slots, most_page_slots);
  const char* values = reinterpret_cast<const char*>(fetched_.data());
  for (const Slot& slot : pages) {
    const auto [grid_id, page, kind] = fields_of(slot.key);
    contents.pages.push_back(
        {grid_id,
         page << page_shift,
         kind,
         {reinterpret_cast<const std::uint32_t*>(values + slot.offset), page_words}});
  }
  for (const Slot& slot : instructions) {
    const auto [grid_id, place, kind] = fields_of(slot.key);
    contents.instructions.push_back(
        {grid_id,
         place << instruction_shift,
         kind,
         {reinterpret_cast<const Tally*>(values + slot.offset), stripes}});
  }
  return contents;
}

}  // namespace memroof::guest::footprint
