#pragma once

// The seam to NVIDIA's CUPTI library, which is loaded at run time. Tests load a stand-in.

#include <cupti.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace memroof::cupti {

class Error : public std::runtime_error {
 public:
  Error(CUptiResult result, const std::string& text) : std::runtime_error(text), result_(result) {}
  [[nodiscard]] CUptiResult result() const { return result_; }

 private:
  CUptiResult result_;
};

// Loads the library at `path` for the rest of this process's life. Throws Error.
void load(const std::string& path);

// For counters, CUPTI asks the loader for libnvperf_host.so by name alone. That misses the one
// beside it in a wheel, and may find another version's. So this loads that one first, if it is
// there.
void load_counter_library();

// The copy of CUPTI that this process has already loaded, or an empty text.
std::string path_in_process();

// It counted 1, 2, 3 until CUDA 13.0, which is 130000. Throws Error.
std::uint32_t version();

// Throws Error if the loaded version may lay out its trace records otherwise than we read them.
void require_known_records();

void* symbol(const char* name);  // throws Error if this version lacks it
void check(CUptiResult result, const char* function);

}  // namespace memroof::cupti

// The function of that name in the loaded library.
#define MEMROOF_CUPTI_FUNCTION(name)                                                               \
  ([] {                                                                                            \
    static auto* const found = reinterpret_cast<decltype(&(name))>(memroof::cupti::symbol(#name)); \
    return found;                                                                                  \
  }())

// Calls it, and throws Error if it fails.
#define MEMROOF_CUPTI(name, ...) \
  memroof::cupti::check(MEMROOF_CUPTI_FUNCTION(name)(__VA_ARGS__), #name)

// A zeroed parameter struct with its size filled in, as CUPTI's profiling calls take. CUPTI refuses
// a struct that is larger than it knows, but takes the older sizes. So one that has grown
// since 12.6 is given only up to the last field that we need.
#define MEMROOF_CUPTI_PARAMS_UP_TO(type, last_field) \
  type { .structSize = CUPTI_PROFILER_STRUCT_SIZE(type, last_field) }
#define MEMROOF_CUPTI_PARAMS(type) \
  type { .structSize = type##_STRUCT_SIZE }
