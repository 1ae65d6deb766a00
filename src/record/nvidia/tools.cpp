#include "record/nvidia/tools.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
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

// In the Python environment that memroof is installed in, and in the active one.
std::filesystem::path in_nvidia_wheels(const std::string& file_name) {
  const std::string own_prefix = support::own_executable().parent_path().parent_path();
  const std::array<const char*, 3> prefixes{own_prefix.c_str(), std::getenv("VIRTUAL_ENV"),
                                            std::getenv("CONDA_PREFIX")};
  const auto entries = [](const std::filesystem::path& folder) {
    std::error_code absent;
    return std::filesystem::directory_iterator(folder, absent);
  };
  std::vector<std::filesystem::path> folders;
  for (const char* prefix : prefixes) {
    if (prefix == nullptr || *prefix == '\0') continue;
    for (const auto& python : entries(std::filesystem::path(prefix) / "lib")) {
      for (const char* packages : {"site-packages", "dist-packages"}) {
        for (const auto& wheel : entries(python.path() / packages / "nvidia"))
          folders.insert(folders.end(), {wheel.path() / "lib", wheel.path() / "compute-sanitizer"});
      }
    }
  }
  const auto found = std::ranges::find_if(
      folders, [&](const auto& folder) { return std::filesystem::exists(folder / file_name); });
  return found != folders.end() ? *found / file_name : std::filesystem::path();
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
  auto file = in_nvidia_wheels(file_name);
  return file.empty() ? on_loader_path(file_name) : file;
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
        "no CUPTI library was found for this CUDA {0} driver. Install the CUDA toolkit or the "
        "extra memroof[cu{0}], or set MEMROOF_CUPTI to the path of a libcupti.so.",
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
        "scripts/setup-sanitizer-api, and build again.";
  } else if (!std::filesystem::is_regular_file(tools.sanitizer)) {
    tools.why_missing =
        "Compute Sanitizer's library was not found. Install cuda-sanitizer from the CUDA toolkit, "
        "or the extra memroof[cu12] or memroof[cu13], or set MEMROOF_SANITIZER to the path of a "
        "libsanitizer-public.so.";
  } else {
    tools.sanitizer = std::filesystem::absolute(tools.sanitizer);
  }
  return tools;
}

}  // namespace memroof::record::nvidia
