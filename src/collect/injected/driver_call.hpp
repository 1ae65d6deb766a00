#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace memroof::collect::injected {

// Calls a function of the driver that the program has loaded. False if it is missing or fails.
template <typename... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  auto* function = reinterpret_cast<CUresult (*)(Arguments...)>(dlsym(driver, name));
  return function != nullptr && function(arguments...) == CUDA_SUCCESS;
}

}  // namespace memroof::collect::injected
