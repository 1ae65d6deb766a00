#pragma once

#include <string_view>

namespace memroof::guest {

// Of this thread, or empty. It is known only for ranges that opened while sites were learned.
std::string_view innermost_range();

// Whether a range of the name that exact mode was given is open, on any thread.
bool inside_chosen_range();

}  // namespace memroof::guest
