#pragma once

#include <string>

namespace memroof::guest::sites {

// This thread's return addresses, as in spool/stack.hpp. It starts at the caller of the GPU's
// runtime and libraries.
std::string native_stack();

}  // namespace memroof::guest::sites
