#include "cupti/api.hpp"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>
#include <string_view>

#include "cupti/versions.hpp"

namespace memroof::cupti {
namespace {

void* library = nullptr;

}  // namespace

void load(const std::string& path) {
  library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(CUPTI_ERROR_NOT_INITIALIZED, dlerror());
}

void load_counter_library() {
  link_map* loaded = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return;
  const auto beside = std::filesystem::path(loaded->l_name).replace_filename("libnvperf_host.so");
  dlopen(beside.c_str(), RTLD_NOW | RTLD_LOCAL);
}

std::string path_in_process() {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* found) {
        const std::string_view name = object->dlpi_name;
        // Python wheels rename it, as in libcupti-ae79a72e.so.12.
        const std::string_view file = name.substr(name.rfind('/') + 1);
        if (!file.starts_with("libcupti.") && !file.starts_with("libcupti-")) return 0;
        *static_cast<std::string*>(found) = name;
        return 1;
      },
      &path);
  return path;
}

std::uint32_t version() {
  std::uint32_t number = 0;
  MEMROOF_CUPTI(cuptiGetVersion, &number);
  return number;
}

void require_known_records() {
  constexpr std::uint32_t of_cuda_11_8 = 18;
  if (version() >= of_cuda_11_8 && version() / 10'000 <= newest_major) return;
  throw Error(CUPTI_ERROR_NOT_COMPATIBLE, "its CUPTI has version " + std::to_string(version()) +
                                              ", and this memroof reads those of CUDA 11.8 to " +
                                              std::to_string(newest_major));
}

void* symbol(const char* name) {
  if (void* address = dlsym(library, name)) return address;
  throw Error(CUPTI_ERROR_API_NOT_IMPLEMENTED, std::string("this CUPTI has no ") + name);
}

void check(CUptiResult result, const char* function) {
  if (result == CUPTI_SUCCESS) return;
  const char* name = "an unknown error";
  MEMROOF_CUPTI_FUNCTION(cuptiGetResultString)(result, &name);
  throw Error(result, std::string(function) + " returned " + name);
}

}  // namespace memroof::cupti
