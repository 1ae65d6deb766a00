#pragma once

// One kernel and launch shape can hide problems of any size, which then differ in the whole numbers
// among the arguments. A signature is a hash of those, without the addresses and the real numbers.

#include <cuda.h>

#include <cstdint>
#include <span>
#include <unordered_map>

namespace memroof::guest {

// As a launch call has them: either a pointer to each, or the driver's list of extra options.
struct KernelArguments {
  CUfunction function = nullptr;
  void** each = nullptr;
  void** extra = nullptr;
};

class SizeSignatures {
 public:
  // All launches have the same signature under a driver that cannot list arguments (before 12.4).
  std::uint64_t of(const KernelArguments& arguments);

 private:
  void mix(std::span<const char> bytes, std::uint64_t& hash);
  bool is_address(std::uint64_t word);

  std::unordered_map<std::uint64_t, bool> mapped_pages_;
};

}  // namespace memroof::guest
