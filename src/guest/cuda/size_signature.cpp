#include "guest/cuda/size_signature.hpp"

#include <algorithm>
#include <cstring>

#include "guest/cuda/driver_call.hpp"

namespace memroof::guest {
namespace {

// Zero past the last argument. A launch may name its code by either kind of handle.
std::size_t argument_bytes(CUfunction function, std::size_t index) {
  std::size_t offset = 0;
  std::size_t bytes = 0;
  const bool known = MEMROOF_DRIVER(cuFuncGetParamInfo, function, index, &offset, &bytes) ||
                     MEMROOF_DRIVER(cuKernelGetParamInfo, reinterpret_cast<CUkernel>(function),
                                    index, &offset, &bytes);
  return known ? bytes : 0;
}

std::span<const char> packed_arguments(void** extra) {
  const char* buffer = nullptr;
  std::size_t bytes = 0;
  // NOLINTBEGIN(performance-no-int-to-ptr): the driver's keys are numbers in pointers
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) bytes = *static_cast<std::size_t*>(extra[1]);
  }
  // NOLINTEND(performance-no-int-to-ptr)
  return {buffer, buffer != nullptr ? bytes : 0};
}

}  // namespace

std::uint64_t SizeSignatures::of(const KernelArguments& arguments) {
  std::uint64_t hash = 0;
  if (arguments.each == nullptr) {
    mix(packed_arguments(arguments.extra), hash);
    return hash;
  }
  for (std::size_t index = 0;; ++index) {
    const std::size_t bytes = argument_bytes(arguments.function, index);
    if (bytes == 0) return hash;
    mix({static_cast<const char*>(arguments.each[index]), bytes}, hash);
  }
}

void SizeSignatures::mix(std::span<const char> bytes, std::uint64_t& hash) {
  // The bits of any real number of a usual magnitude make a larger integer than this.
  constexpr std::uint32_t largest_size = 1U << 29;
  constexpr std::uint64_t fnv_prime = 0x100000001b3;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    if (is_address(word)) word = 0;
    for (const std::uint64_t half : {word & UINT32_MAX, word >> 32}) {
      hash = (hash ^ (half < largest_size ? half : 0)) * fnv_prime;
    }
  }
}

// Two sizes side by side look like an address, so only the driver can tell.
bool SizeSignatures::is_address(std::uint64_t word) {
  constexpr int page_bits = 21;
  constexpr int address_bits = 47;
  constexpr std::size_t most_pages = 1 << 18;
  if (word <= UINT32_MAX || word >> address_bits != 0) return false;
  if (mapped_pages_.size() == most_pages) mapped_pages_.clear();
  const auto [page, is_new] = mapped_pages_.try_emplace(word >> page_bits);
  if (is_new) {
    // Unlike its singular, this call does not fail on a number that is no address.
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* answer = &type;
    MEMROOF_DRIVER(cuPointerGetAttributes, 1U, &attribute, &answer, CUdeviceptr{word});
    page->second = type != 0;
  }
  return page->second;
}

}  // namespace memroof::guest
