#include "record/launcher/opencl_loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <array>
#include <cstdint>
#include <cstdlib>

#include "spool/folder.hpp"
#include "support/install_paths.hpp"
#include "support/shared_library.hpp"
#include "support/text.hpp"

namespace memroof::record {
namespace {

constexpr const char* layers_variable = "OPENCL_LAYERS";

// OpenCL's handles are pointers. These are declared here so that a build needs no OpenCL headers.
template <typename... Subject>
using ListFunction =
    support::LibraryFunction<int(Subject..., std::uint32_t, void**, std::uint32_t*)>;
using InfoFunction =
    support::LibraryFunction<int(void*, std::uint32_t, std::size_t, void*, std::size_t*)>;
constexpr ListFunction<> list_platforms{"clGetPlatformIDs"};
constexpr ListFunction<void*, std::uint64_t> list_devices{"clGetDeviceIDs"};
constexpr InfoFunction platform_info{"clGetPlatformInfo"};
constexpr InfoFunction device_info{"clGetDeviceInfo"};

std::vector<void*> listed_handles(void* loader, auto function, auto... subject) {
  std::vector<void*> handles(256);
  std::uint32_t count = 0;
  if (auto* list = function.in(loader)) list(subject..., handles.size(), handles.data(), &count);
  handles.resize(std::min<std::size_t>(count, handles.size()));
  return handles;
}

std::string queried_text(void* loader, InfoFunction function, void* handle, std::uint32_t key) {
  std::array<char, 1024> text{};
  if (auto* query = function.in(loader)) query(handle, key, text.size() - 1, text.data(), nullptr);
  return text.data();
}

std::vector<std::string> opencl_device_names(void* loader) {
  // CL_DEVICE_TYPE_ALL, CL_PLATFORM_NAME and CL_DEVICE_NAME
  constexpr std::uint64_t any_type = 0xffffffff;
  constexpr std::uint32_t platform_name = 0x0902;
  constexpr std::uint32_t device_name = 0x102b;
  std::vector<std::string> names;
  for (void* platform : listed_handles(loader, list_platforms)) {
    for (void* device : listed_handles(loader, list_devices, platform, any_type)) {
      names.push_back(fmt::format("{} ({})", queried_text(loader, device_info, device, device_name),
                                  queried_text(loader, platform_info, platform, platform_name)));
    }
  }
  return names;
}

// Ours is first, and so nearest to the driver: the user's layers see only what the program does.
std::string layers_with(const std::string& ours) {
  std::string layers = ours;
  const char* given = std::getenv(layers_variable);
  for (const auto layer : support::split(given != nullptr ? given : "", ':')) {
    if (!layer.empty() && layer != ours) layers.append(":").append(layer);
  }
  return layers;
}

}  // namespace

std::map<std::string, std::string> opencl_environment(const std::filesystem::path& spool_folder) {
  const auto layer = support::module_path("opencl_layer");
  if (!std::filesystem::exists(layer)) return {};
  return {{spool::folder_variable, std::filesystem::absolute(spool_folder)},
          {layers_variable, layers_with(layer)}};
}

OpenclSurvey survey_opencl() {
  const auto layer = support::module_path("opencl_layer");
  OpenclSurvey survey{.has_layer = std::filesystem::exists(layer)};
  if (survey.has_layer) setenv(layers_variable, layers_with(layer).c_str(), 1);
  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  link_map* loaded = nullptr;
  if (loader == nullptr || dlinfo(loader, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
    return survey;
  }
  survey.loader = loaded->l_name;
  survey.devices = opencl_device_names(loader);
  survey.layer_loaded = dlopen(layer.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr;
  return survey;
}

}  // namespace memroof::record
