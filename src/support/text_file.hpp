#pragma once

// Files that are read whole, such as a needs file. Each function throws UserError.

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace memroof::support {

inline constexpr std::size_t largest_text_file_bytes = std::size_t{4} << 20;

// `kind` is what it should be: "a needs file".
std::string read_text_file(const std::filesystem::path& file, std::string_view kind);
std::string read_toml_file(const std::filesystem::path& file, std::string_view kind);

// Up to its first kilobyte. Empty, and no error, if it is not a plain file that can be read.
std::string head_of(const std::filesystem::path& file);

// The cause and the remedy if a file that begins so is UTF-16, a workbook or an archive; else
// empty.
std::string_view why_not_plain_text(std::string_view head);

}  // namespace memroof::support
