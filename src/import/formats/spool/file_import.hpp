#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "import/formats/spool/assembly.hpp"

namespace memroof::import::spools {

// Adds every whole record of one spool file. Throws spool::FormatError.
void import_file(const std::filesystem::path& file, Assembly& assembly,
                 const std::function<void(std::uint64_t bytes_read)>& on_progress);

}  // namespace memroof::import::spools
