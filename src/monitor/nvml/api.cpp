#include "monitor/nvml/api.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "monitor/probe.hpp"

namespace memroof::monitor::nvml {
namespace {

void check_in(void* library, int status, const char* what) {
  if (status == success) return;
  auto* words = support::LibraryFunction<const char*(int)>{"nvmlErrorString"}.in(library);
  throw Unavailable(words == nullptr ? fmt::format("{} gave NVML error {}", what, status)
                                     : fmt::format("{} gave '{}'", what, words(status)));
}

}  // namespace

void* started_library() {
  static void* const library = [] {
    void* handle = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    auto* start = Function<>{"nvmlInit_v2"}.in(handle);
    if (start == nullptr) throw Unavailable("NVIDIA's libnvidia-ml.so.1 is not installed");
    check_in(handle, start(), "nvmlInit");
    return handle;
  }();
  return library;
}

void check(int status, const char* what) { check_in(started_library(), status, what); }

}  // namespace memroof::monitor::nvml
