#include "support/install_paths.hpp"

#include <fmt/format.h>

namespace memroof::support {

std::filesystem::path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path module_path(std::string_view name) {
  return own_executable().parent_path().parent_path() / MEMROOF_MODULE_DIR /
         fmt::format("libmemroof_{}.so", name);
}

}  // namespace memroof::support
