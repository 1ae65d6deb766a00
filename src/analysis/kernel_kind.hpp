#pragma once

// What a kernel's name tells of it.

#include <string_view>

#include "analysis/kernel_result.hpp"

namespace memroof::analysis {

bool is_collective(std::string_view name);
Author author_of(std::string_view name);
// A framework's kernel that a compiler could fuse with its neighbours, unlike a product or a sort.
bool is_fusable_operator(std::string_view name);

}  // namespace memroof::analysis
