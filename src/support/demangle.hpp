#pragma once

#include <string>
#include <string_view>

namespace memroof::support {

// The C++ name behind a symbol such as "_Z4copyPf". Any other text comes back as it is, and so
// does a symbol of over 1,024 bytes, or one whose name would be over 1 MiB.
std::string demangled(std::string_view symbol);

// From the function's own name on: "f<int>(int)" of "std::enable_if<true, void>::type f<int>(int)".
// A plain "void" stays.
std::string_view without_template_return_type(std::string_view name);

}  // namespace memroof::support
