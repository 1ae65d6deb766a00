#pragma once

#include <string_view>

#include "import/format.hpp"

namespace memroof::import {

// For a profiler's file that memroof knows and does not read: its name and the way forward. Else
// empty.
std::string_view why_foreign(const InputFile& file);

}  // namespace memroof::import
