#pragma once

namespace memroof::guest::hip {

// The function that the code at `caller` would have reached without us. Null if there is none.
// `name` must be a literal.
void* runtime_function(const char* name, const void* caller) noexcept;

}  // namespace memroof::guest::hip
