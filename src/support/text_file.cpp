#include "support/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/utf16.hpp"

namespace memroof::support {

std::string read_text_file(const std::filesystem::path& file, std::string_view kind) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  for (std::array<char, 16384> block{}; stream && text.size() <= largest_text_file_bytes;) {
    stream.read(block.data(), block.size());
    text.append(block.data(), static_cast<std::size_t>(stream.gcount()));
  }
  if (!stream.is_open() || stream.bad()) {
    throw UserError(file, fmt::format("cannot be read: {}.", error_text(errno)));
  }
  if (text.size() > largest_text_file_bytes) {
    throw UserError(file, fmt::format("it is over {} MiB, the limit for {}. Check that it is one.",
                                      largest_text_file_bytes >> 20, kind));
  }
  if (has_utf16_mark(text)) text = Utf16Decoder(file).decode(text);
  if (const auto why = why_not_plain_text(text); !why.empty()) throw UserError(file, why);
  return text;
}

// toml++ limits the nesting of brackets, but recurses once for each part of a dotted key.
std::string read_toml_file(const std::filesystem::path& file, std::string_view kind) {
  constexpr int most_dots = 1000;
  std::string text = read_text_file(file, kind);
  for (std::size_t number = 1; const std::string_view line : split(text, '\n')) {
    if (std::ranges::count(line, '.') > most_dots) {
      throw UserError(file, number,
                      fmt::format("the line has more than the limit of {} dots. Use fewer levels "
                                  "of keys, or several lines.",
                                  most_dots));
    }
    ++number;
  }
  return text;
}

std::string head_of(const std::filesystem::path& file) {
  if (std::error_code absent; !std::filesystem::is_regular_file(file, absent)) return {};
  std::string head(1024, '\0');
  std::ifstream stream(file, std::ios::binary);
  head.resize(static_cast<std::size_t>(stream.read(head.data(), std::ssize(head)).gcount()));
  return head;
}

std::string_view why_not_plain_text(std::string_view head) {
  if (head.starts_with("version https://git-lfs")) {
    return "the file is only a pointer of Git LFS. Fetch its content with 'git lfs pull'.";
  }
  if (head.starts_with("PK\x03\x04") || head.starts_with("\xd0\xcf\x11\xe0")) {
    return "the file is a workbook or a zip archive. Save the sheet as CSV, or unpack the archive.";
  }
  if (head.starts_with("\xfd\x37zXZ") || head.starts_with("\x28\xb5\x2f\xfd") ||
      head.starts_with("BZh9")) {
    return "the file is compressed with xz, zstd or bzip2. Unpack it first.";
  }
  return "";
}

}  // namespace memroof::support
