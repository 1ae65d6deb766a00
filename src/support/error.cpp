#include "support/error.hpp"

#include <fmt/format.h>

#include <system_error>

namespace memroof::support {

UserError::UserError(const std::filesystem::path& file, std::string_view message)
    : std::runtime_error(fmt::format("{}: {}", file.string(), message)) {}

UserError::UserError(const std::filesystem::path& file, std::size_t line, std::string_view message)
    : std::runtime_error(fmt::format("{}:{}: {}", file.string(), line, message)) {}

std::string error_text(int error_number) { return std::generic_category().message(error_number); }

}  // namespace memroof::support
