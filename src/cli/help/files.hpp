#pragma once

#include <span>
#include <string_view>

#include "support/embedded_file.hpp"

namespace memroof::cli::help {

// data/help/: the manual's fixed sections, and each shell's script.
std::span<const support::EmbeddedFile> help_files();

std::string_view help_file(std::string_view name);

}  // namespace memroof::cli::help
