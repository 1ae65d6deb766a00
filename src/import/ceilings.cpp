#include "import/ceilings.hpp"

#include "devices/ceilings_file.hpp"
#include "import/format.hpp"
#include "support/error.hpp"

namespace memroof::import {

bool is_ceilings_file(const std::filesystem::path& path) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  const auto file = InputFile::open(path);
  // A profile and an exported folder's metadata may store such a document too.
  const std::size_t start = file.head.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return start != std::string::npos && file.head[start] == '{' &&
         file.head.find("\"memroof-ceilings\"") != std::string::npos;
}

std::optional<std::string> add_cached_ceilings(profile::Device& device) {
  if (!device.ceilings.empty()) return std::nullopt;
  try {
    const auto cached = devices::cached_ceilings(device.uuid);
    if (cached) device.ceilings = devices::ceilings_to_json(*cached);
    return std::nullopt;
  } catch (const support::UserError& damaged) {
    return damaged.what();
  }
}

}  // namespace memroof::import
