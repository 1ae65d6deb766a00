#pragma once

// The regions that the program has mapped. An unmap names only its pointer, and a mapped region is
// the only pinned memory that OpenCL offers.

#include <cstdint>
#include <optional>

#include "guest/opencl/next.hpp"

namespace memroof::guest::opencl {

struct Mapping {
  cl_mem memory = nullptr;
  std::uint64_t bytes = 0;
  cl_map_flags flags = 0;
  bool pinned = false;
};

void add_mapping(const void* pointer, const Mapping& mapping);
std::optional<Mapping> take_mapping(const void* pointer, cl_mem memory);
bool is_pinned(const void* pointer);

}  // namespace memroof::guest::opencl
