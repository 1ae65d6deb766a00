#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace memroof::support {

std::string lower_case(std::string_view text);
// Its ASCII letters, in lower case, and its digits: what different spellings of a name share.
std::string letters_and_digits(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

// Spells out control characters ("\x1b"), so that a name from a file cannot drive the terminal.
std::string printable(std::string_view text);

// Breaks at spaces into lines of at most `columns`; a longer word gets a line of its own.
std::vector<std::string> wrapped(std::string_view text, std::size_t columns);

}  // namespace memroof::support
