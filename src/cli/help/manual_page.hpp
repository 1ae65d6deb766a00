#pragma once

#include <string>

#include "cli/help/outline.hpp"

namespace memroof::cli::help {

// memroof(1), in the man macros of roff.
std::string manual_page(const Outline& program);

}  // namespace memroof::cli::help
