#pragma once

#include <cuda.h>
#include <dlfcn.h>

namespace memroof::guest {

inline void* driver_symbol(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  return dlsym(driver, name);
}

template <typename Function, typename... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<Function*>(driver_symbol(name));
  return function != nullptr && function(arguments...) == CUDA_SUCCESS;
}

}  // namespace memroof::guest

// Calls a function of the driver that the program has loaded, with the signature that cuda.h gives
// it. False if it is missing or fails.
#define MEMROOF_DRIVER(name, ...) \
  memroof::guest::call_driver<decltype(name)>(#name __VA_OPT__(, ) __VA_ARGS__)
