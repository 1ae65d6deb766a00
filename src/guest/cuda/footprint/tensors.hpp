#pragma once

#include <cstdint>

namespace memroof::guest::footprint {

// `bytes` is negative when the tensor is freed. PyTorch's allocator is locked meanwhile.
using TensorListener = void (*)(std::uint64_t address, std::int64_t bytes);

// Has PyTorch's CUDA allocator tell of each block that it hands out or takes back. It does nothing
// if the program has not loaded that allocator.
void follow_tensors(TensorListener listener);

}  // namespace memroof::guest::footprint
