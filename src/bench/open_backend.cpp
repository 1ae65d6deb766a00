#include "bench/open_backend.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>

#include "support/error.hpp"
#include "support/install_paths.hpp"
#include "support/messages.hpp"

namespace memroof::bench {
namespace {

std::unique_ptr<Backend> load_backend(std::string_view name, int device_index) {
  const bool cuda = name == "cuda";
  const auto unusable = [&](std::string_view cause) {
    return fmt::format("cannot use {}: {}", cuda ? "CUDA" : "OpenCL", cause);
  };
  const std::filesystem::path path = support::module_path(fmt::format("bench_{}", name));
  if (!std::filesystem::exists(path)) {
    throw NoDevice(unusable(fmt::format("this memroof was built without {}",
                                        cuda ? "the CUDA toolkit" : "the OpenCL headers")));
  }
  // The module is never closed, because drivers keep threads in it.
  auto* open = open_backend_function.in(dlopen(path.c_str(), RTLD_NOW));
  if (open == nullptr) throw support::UserError(unusable(dlerror()));
  try {
    return std::unique_ptr<Backend>(open(device_index));
  } catch (const NoDevice& error) {
    throw NoDevice(unusable(error.what()));
  } catch (const std::exception& error) {
    throw support::UserError(unusable(error.what()));
  }
}

}  // namespace

std::unique_ptr<Backend> open_backend(std::string_view name, int device_index) {
  if (!name.empty()) return load_backend(name, device_index);
  std::string cuda_obstacle;
  try {
    return load_backend("cuda", device_index);
  } catch (const support::UserError& error) {
    cuda_obstacle = error.what();
  }
  try {
    auto backend = load_backend("opencl", device_index);
    support::tell(fmt::format("using OpenCL ({})", cuda_obstacle));
    return backend;
  } catch (const support::UserError& error) {
    throw support::UserError(fmt::format("{}; and {}", cuda_obstacle, error.what()));
  }
}

}  // namespace memroof::bench
