#pragma once

#include <string>

#include "cli/help/outline.hpp"

namespace memroof::cli::help {

// docs/reference/options.md: each command's operands, options and examples.
std::string options_page(const Outline& program);

}  // namespace memroof::cli::help
