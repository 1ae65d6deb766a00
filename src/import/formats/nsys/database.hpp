#pragma once

#include <filesystem>

#include "import/format.hpp"

namespace memroof::import::nsys {

bool is_export(const InputFile& file);

// Reads nothing of the environment or the command lines that an export holds.
profile::Profile read_export(const std::filesystem::path& path);

}  // namespace memroof::import::nsys
