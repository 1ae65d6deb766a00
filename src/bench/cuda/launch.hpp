#pragma once

// The CUDA back end of `bench`, and its kernels.

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "bench/backend.hpp"

// The CUDA kernels' launchers. Each queues its work on `stream` and returns.
namespace memroof::bench::cuda {

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(doing) + ": " + cudaGetErrorString(status));
}

template <typename T>
T* address_of(const Memory& memory) {
  return reinterpret_cast<T*>(static_cast<char*>(memory.allocation.get()) + memory.offset);
}

void fill(cudaStream_t stream, const Memory& memory, const Pattern& pattern);
void link_chain(cudaStream_t stream, const Memory& chain);
void launch(cudaStream_t stream, const StreamJob& job);
void launch(cudaStream_t stream, const RereadJob& job);
void launch(cudaStream_t stream, const FmaJob& job);
void launch(cudaStream_t stream, const ChaseJob& job);
void launch(cudaStream_t stream, const LaplacianJob& job);
void launch(cudaStream_t stream, const GemmJob& job, const GemmTile& tile,
            const GemmOptions& options, const Memory& scratch);

std::vector<GemmTile> gemm_tiles_to_try(const GemmShape& shape, const DeviceInfo& device);
std::size_t gemm_shared_bytes(const GemmTile& tile, const GemmOptions& options);

}  // namespace memroof::bench::cuda
