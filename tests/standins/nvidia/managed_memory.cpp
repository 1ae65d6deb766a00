// The driver's managed memory. A graph is always being captured on some other thread.

#include <cuda.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "standins/nvidia/standin.hpp"

namespace {

CUdeviceptr allocation = 0;
CUcontext owner = nullptr;
thread_local CUcontext current = nullptr;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

}  // namespace

void memroof::standin::allocate_managed(bool is_freed) {
  constexpr std::size_t mapped_bytes = 1 << 16;
  const int device = memfd_create("nvidia-uvm", 0);
  void* mapping = mmap(nullptr, mapped_bytes, PROT_NONE, MAP_SHARED, device, 0);
  close(device);
  owner = static_cast<CUcontext>(mapping);
  // What lay at the mapping's start has been freed.
  if (!is_freed) allocation = reinterpret_cast<CUdeviceptr>(mapping) + 768;
  note_managed_allocation();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): NVIDIA's names are in its style
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  for (unsigned at = 0; at < count && address == allocation; ++at) {
    if (attributes[at] == CU_POINTER_ATTRIBUTE_IS_MANAGED) *static_cast<bool*>(values[at]) = true;
    if (attributes[at] == CU_POINTER_ATTRIBUTE_CONTEXT)
      *static_cast<CUcontext*>(values[at]) = owner;
  }
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocManaged(CUdeviceptr*, std::size_t, unsigned) {
  const bool is_harmless = allocation != 0 && capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED;
  if (!is_harmless) std::abort();
  if (current != owner) return CUDA_ERROR_INVALID_CONTEXT;
  memroof::standin::note_managed_allocation();
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
