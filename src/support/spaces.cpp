#include "support/spaces.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace memroof::support {
namespace {

constexpr auto odd_spaces = std::to_array<std::string_view>(
    {"\u00a0", "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
     "\u2008", "\u2009", "\u200a", "\u202f", "\u205f", "\u3000"});
// The soft hyphen, the zero-width space, the direction marks, the word joiner, the byte-order mark.
constexpr auto of_no_width =
    std::to_array<std::string_view>({"\u00ad", "\u200b", "\u200e", "\u200f", "\u2060", "\ufeff"});

// Every row of every table comes through here, so it takes eight bytes at a time.
bool is_ascii(std::string_view text) {
  std::uint64_t bits = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof(word); text.remove_prefix(sizeof(word))) {
    std::memcpy(&word, text.data(), sizeof(word));
    bits |= word;
  }
  for (const unsigned char byte : text) bits |= byte;
  return (bits & 0x8080'8080'8080'8080) == 0;
}

}  // namespace

std::string_view with_plain_spaces(std::string_view text, std::string& storage) {
  if (is_ascii(text)) return text;
  const auto take = [&](std::string_view character) {
    const bool found = text.starts_with(character);
    if (found) text.remove_prefix(character.size());
    return found;
  };
  const auto is_high = [](unsigned char byte) { return byte >= 0x80; };
  std::string plain;
  while (!text.empty()) {
    if (is_high(text.front())) {
      if (std::ranges::any_of(of_no_width, take)) continue;
      // Excel's plain CSV is in Windows-1252, whose no-break space is this one byte.
      const bool starts_a_character = plain.empty() || !is_high(plain.back());
      if (std::ranges::any_of(odd_spaces, take) || (starts_a_character && take("\xa0"))) {
        plain += ' ';
        continue;
      }
    }
    plain += text.front();
    text.remove_prefix(1);
  }
  storage = std::move(plain);
  return storage;
}

}  // namespace memroof::support
