#include "record/nvidia/tools.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "cupti/versions.hpp"
#include "support/install_paths.hpp"

namespace memroof::record::nvidia {
namespace {

constexpr int oldest_cupti_major = 12;

std::filesystem::path on_loader_path(const std::string& file_name) {
  void* library = dlopen(file_name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  link_map* loaded = nullptr;
  if (library == nullptr || dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0)
    return {};
  return loaded->l_name;
}

std::filesystem::path find_library(const std::string& file_name,
                                   std::initializer_list<const char*> folders) {
  const std::vector<const char*> roots{std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                       MEMROOF_CUDA_ROOT, "/usr/local/cuda"};
  for (const char* root : roots) {
    if (root == nullptr || *root == '\0') continue;
    for (const char* folder : folders) {
      auto file = std::filesystem::path(root) / folder / file_name;
      if (std::filesystem::exists(file)) return file;
    }
  }
  return on_loader_path(file_name);
}

std::filesystem::path find_cupti(int driver_cuda_version) {
  for (int major = std::min(driver_cuda_version / 1000, cupti::newest_major);
       major >= oldest_cupti_major; --major) {
    auto file =
        find_library(fmt::format("libcupti.so.{}", major), {"extras/CUPTI/lib64", "lib64", "lib"});
    if (!file.empty()) return file;
  }
  return {};
}

}  // namespace

Tools find_tools(int driver_cuda_version) {
  Tools tools{.tracer = support::module_path("cuda_tracer")};
  if (!std::filesystem::exists(tools.tracer)) {
    tools.why_missing =
        "this memroof was built without its CUDA tracer. Install the CUDA toolkit 12.6 or later, "
        "with CUPTI, and build again.";
    return tools;
  }
  const char* chosen = std::getenv("MEMROOF_CUPTI");
  tools.cupti = chosen != nullptr ? chosen : find_cupti(driver_cuda_version);
  if (!std::filesystem::is_regular_file(tools.cupti)) {
    tools.why_missing = fmt::format(
        "no CUPTI library was found for this CUDA {} driver. Install the CUDA toolkit, or set "
        "MEMROOF_CUPTI to the path of a libcupti.so.",
        driver_cuda_version / 1000);
    return tools;
  }
  tools.cupti = std::filesystem::absolute(tools.cupti);
  return tools;
}

FootprintTools find_footprint_tools() {
  FootprintTools tools{.tracer = support::module_path("cuda_tracer")};
  tools.patch = tools.tracer.parent_path() / "footprint_patch.fatbin";
  const char* chosen = std::getenv("MEMROOF_SANITIZER");
  tools.sanitizer = chosen != nullptr ? chosen
                                      : find_library("libsanitizer-public.so",
                                                     {"compute-sanitizer", "lib64", "lib"});
  if (!std::filesystem::exists(tools.patch)) {
    tools.why_missing =
        "this memroof was built without Compute Sanitizer's headers. Run "
        "scripts/setup-sanitizer-api, "
        "and build again.";
  } else if (!std::filesystem::is_regular_file(tools.sanitizer)) {
    tools.why_missing =
        "Compute Sanitizer's library was not found. Install cuda-sanitizer from the CUDA toolkit "
        "or "
        "cuda-sanitizer-api from conda-forge, or set MEMROOF_SANITIZER to the path of a "
        "libsanitizer-public.so.";
  } else {
    tools.sanitizer = std::filesystem::absolute(tools.sanitizer);
  }
  return tools;
}

}  // namespace memroof::record::nvidia
