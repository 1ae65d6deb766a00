// The functions that Compute Sanitizer calls before each access of a patched kernel. A warp's lanes
// agree on what they touched, so that few of them go to memory, and none waits for an atomic. A
// patch has only some twenty registers, and each one that spills costs a write to L2. So this code
// keeps few values alive, and those in 32 bits.

#include <sanitizer_patching.h>

#include <cstddef>

#include "guest/footprint/sector_map.hpp"

namespace memroof::guest::footprint {
namespace {

using Wide = unsigned long long;
constexpr std::uint32_t no_slot = ~0U;
constexpr std::uint32_t is_new = 1U << 31;  // in a slot's number
static_assert(SANITIZER_MEMORY_DEVICE_FLAG_READ == reads &&
              SANITIZER_MEMORY_DEVICE_FLAG_WRITE == writes);

// The compiler must not keep these in registers, as it would the result of a plain load.
template <std::size_t Offset>
__device__ __forceinline__ Wide field(Wide data) {
  Wide value;
  asm volatile("ld.global.nc.u64 %0, [%1+%2];" : "=l"(value) : "l"(data), "n"(Offset));
  return value;
}

template <std::size_t TableOffset>
__device__ __forceinline__ std::uint32_t slot_of(Wide data, std::uint32_t key) {
  constexpr std::uint32_t attempts = 48;
#pragma unroll 1
  for (std::uint32_t attempt = 1; attempt <= attempts; ++attempt) {
    // Neighbouring places get neighbouring slots, which lets the host fetch them together.
    // All of a graph's nodes are given the same data, so only this tells them apart.
    std::uint32_t launch;
    asm volatile("mov.u32 %0, %%gridid;" : "=r"(launch));
    std::uint32_t mix = ((key & ~0x3fcU) + attempt * 0x632be5abU) * 0x9e3779b9U;
    mix = (mix ^ mix >> 15 ^ launch) * 0x85ebca6bU;
    const auto slots = std::uint32_t(field<TableOffset + offsetof(Table, slots)>(data));
    const std::uint32_t slot = ((key >> kind_bits) + (mix >> 12)) & (slots - 1);
    Wide* place = reinterpret_cast<Wide*>(field<TableOffset + offsetof(Table, keys)>(data)) + slot;
    __builtin_assume(__isGlobal(place));
    const Wide wanted = Wide{launch} << 32 | key;
    Wide found = __ldca(place);
    if (found == 0) found = atomicCAS(place, 0, wanted);
    if (found == 0) return slot | is_new;
    if (found == wanted) return slot;
  }
  reinterpret_cast<Map*>(data)->overflowed = 1;
  return no_slot;
}

// `bits` are sectors of the word that holds `address`.
__device__ __forceinline__ void mark(Wide data, Wide address, std::uint32_t bits,
                                     std::uint32_t kind) {
  const std::uint32_t word = std::uint32_t(address) / word_bytes % page_words;
  const std::uint32_t slot =
      slot_of<offsetof(Map, pages)>(data, std::uint32_t(address >> page_shift) << kind_bits | kind);
  if (slot == no_slot) return;
  auto* words =
      reinterpret_cast<std::uint32_t*>(field<offsetof(Map, pages) + offsetof(Table, values)>(data));
  words += slot % is_new * page_words + word;
  __builtin_assume(__isGlobal(words));
  // Atomics on one word run in turn, which a table that every warp reads would not bear.
  if ((bits & ~__ldca(words)) != 0)
    asm volatile("red.global.or.b32 [%0], %1;" ::"l"(words), "r"(bits));
}

__device__ __forceinline__ std::uint32_t key_of(Wide pc, std::uint32_t kind) {
  return std::uint32_t(pc >> instruction_shift) << kind_bits | kind;
}

constexpr std::uint32_t bytes_shift = 12;

// `counts` has the bytes that were asked for, and below them the sectors.
__device__ __forceinline__ void tally(Wide data, std::uint32_t key, Wide address,
                                      std::uint32_t counts) {
  const std::uint32_t slot = slot_of<offsetof(Map, instructions)>(data, key);
  if (slot == no_slot) return;
  std::uint32_t sm;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
  Tally* own =
      reinterpret_cast<Tally*>(field<offsetof(Map, instructions) + offsetof(Table, values)>(data)) +
      (slot % is_new * stripes + sm % stripes);
  __builtin_assume(__isGlobal(own));
  const Wide more = Wide{counts >> bytes_shift} << asked_bytes_shift | counts % (1U << bytes_shift);
  asm volatile("red.global.add.u64 [%0], %1;" ::"l"(&own->counts), "l"(more));
  if (slot >= is_new) own->first_address = address;
  if ((address & 0x3f000) == 0) own->later_address = address;
}

// The sectors from that of `address` on that `bytes` cover, as far as they lie in its word.
__device__ __forceinline__ std::uint32_t bits_of(std::uint32_t address, std::uint32_t bytes) {
  const std::uint32_t last = min((address % word_bytes + bytes - 1) >> sector_shift, 31U);
  return ~0U >> (31 - last) & ~0U << (address % word_bytes >> sector_shift);
}

__device__ __forceinline__ std::uint32_t sectors_of(std::uint32_t address, std::uint32_t bytes) {
  return (address % sector_bytes + bytes + sector_bytes - 1) >> sector_shift;
}

// No lane's access crosses a sector, since each is aligned to its size.
__device__ __forceinline__ void note_access(Wide data, std::uint32_t key, Wide address,
                                            std::uint32_t bytes) {
#if __CUDA_ARCH__ >= 700
  std::uint32_t earlier_lanes;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(earlier_lanes));
  // Lanes from different instructions can meet here, and each instruction has its own tally.
  const std::uint32_t lanes = __match_any_sync(__activemask(), key);
  const std::uint32_t before = __popc(lanes & earlier_lanes) * bytes;
  const std::uint32_t all = __popc(lanes) * bytes;
  int is_contiguous = 0;
  __match_all_sync(lanes, address - before, &is_contiguous);
  std::uint32_t bits = 0;
  std::uint32_t counts = all << bytes_shift;
  if (is_contiguous != 0) {
    if (before == 0 || address % word_bytes == 0)
      bits = bits_of(std::uint32_t(address), all - before);
    counts |= sectors_of(std::uint32_t(address), all);
  } else {
    if ((__match_any_sync(lanes, address >> sector_shift) & earlier_lanes) == 0)
      bits = bits_of(std::uint32_t(address), 1);
    counts |= __popc(__ballot_sync(lanes, bits != 0) & lanes);
  }
  if (before == 0) tally(data, key, address, counts);
  if (bits != 0) mark(data, address, bits, key % (1U << kind_bits));
#endif
}

__device__ __forceinline__ SanitizerPatchResult note_bulk(void* data, std::uint32_t key,
                                                          Wide address, std::uint32_t blocks) {
  constexpr std::uint32_t block_bytes = 16;
#pragma unroll 1
  for (std::uint32_t left = data != nullptr ? blocks * block_bytes : 0; left > 0;) {
    const std::uint32_t bytes = min(left, word_bytes - std::uint32_t(address) % word_bytes);
    tally(reinterpret_cast<Wide>(data), key, address,
          bytes << bytes_shift | sectors_of(std::uint32_t(address), bytes));
    mark(reinterpret_cast<Wide>(data), address, bits_of(std::uint32_t(address), bytes),
         key % (1U << kind_bits));
    address += bytes;
    left -= bytes;
  }
  return SANITIZER_PATCH_SUCCESS;
}

}  // namespace

#define MEMROOF_PATCH extern "C" __device__ __noinline__ SanitizerPatchResult

MEMROOF_PATCH on_access(void* data, std::uint64_t pc, void* address, std::uint32_t bytes,
                        std::uint32_t flags, const void*) {
  const std::uint32_t kind = flags & (reads | writes);
  if (data != nullptr && kind != 0 && (flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) == 0)
    note_access(reinterpret_cast<Wide>(data), key_of(pc, kind), reinterpret_cast<Wide>(address),
                bytes);
  return SANITIZER_PATCH_SUCCESS;
}

MEMROOF_PATCH on_async_copy(void* data, std::uint64_t pc, void* source, std::uint32_t,
                            std::uint32_t bytes) {
  if (data != nullptr && source != nullptr && bytes != 0)
    note_access(reinterpret_cast<Wide>(data), key_of(pc, reads), reinterpret_cast<Wide>(source),
                bytes);
  return SANITIZER_PATCH_SUCCESS;
}

MEMROOF_PATCH on_bulk_load(void* data, std::uint64_t pc, std::uint64_t source, std::uint32_t,
                           std::uint32_t, std::uint32_t blocks_and_mask, std::uint32_t) {
  return note_bulk(data, key_of(pc, reads), source, blocks_and_mask & 0xffff);
}

MEMROOF_PATCH on_bulk_store(void* data, std::uint64_t pc, std::uint64_t target, std::uint32_t,
                            std::uint32_t blocks) {
  return note_bulk(data, key_of(pc, writes), target, blocks);
}

MEMROOF_PATCH on_bulk_reduction(void* data, std::uint64_t pc, std::uint64_t target, std::uint32_t,
                                std::uint32_t blocks) {
  return note_bulk(data, key_of(pc, reads | writes), target, blocks);
}

}  // namespace memroof::guest::footprint
