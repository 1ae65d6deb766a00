#pragma once

#include <string>

#include "support/error.hpp"

namespace memroof::harness {

inline constexpr const char* no_error = "no error";

// The message of the UserError that `action` throws, or else `no_error`.
template <typename Action>
std::string user_error_of(Action action) {
  try {
    action();
  } catch (const support::UserError& error) {
    return error.what();
  }
  return no_error;
}

}  // namespace memroof::harness
