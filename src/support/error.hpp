#pragma once

// This folder is the plumbing that every layer may use: errors, units, text, files and SQLite.

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace memroof::support {

// Bad usage or input, which the user can mend. The message names the cause and then the remedy.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  UserError(const std::filesystem::path& file, std::string_view message);
  UserError(const std::filesystem::path& file, std::size_t line, std::string_view message);
};

// The system's words for an errno value.
std::string error_text(int error_number);

}  // namespace memroof::support
