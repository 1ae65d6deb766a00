#pragma once

// The seam to Compute Sanitizer's library, which is loaded at run time.

// The umbrella header sanitizer.h needs the very toolkit that it came with.
#include <sanitizer_callbacks.h>
#include <sanitizer_driver_cbid.h>

#include <stdexcept>
#include <string>

namespace memroof::guest::footprint::sanitizer {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// All three throw Error.
void load(const std::string& path);
void* symbol(const char* name);
void check(SanitizerResult result, const char* function);

}  // namespace memroof::guest::footprint::sanitizer

// The function of that name in the loaded library.
#define MEMROOF_SANITIZER_FUNCTION(name)                                                          \
  ([] {                                                                                           \
    static auto* const entry_point =                                                              \
        reinterpret_cast<decltype(&(name))>(memroof::guest::footprint::sanitizer::symbol(#name)); \
    return entry_point;                                                                           \
  }())

// Calls it, and throws Error if it fails.
#define MEMROOF_SANITIZER(name, ...) \
  memroof::guest::footprint::sanitizer::check(MEMROOF_SANITIZER_FUNCTION(name)(__VA_ARGS__), #name)
