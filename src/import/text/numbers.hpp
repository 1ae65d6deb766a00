#pragma once

// Numbers as programs, locales and spreadsheets spell them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 1e3.

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace memroof::import::text {

enum class DecimalMark : char { point = '.', comma = ',' };

// Empty unless all of `text` is a number that fits, in the one spelling that programs use.
template <typename Number>
std::optional<Number> parse_all(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || stop != text.end()) return std::nullopt;
  return value;
}

// Nothing, or a word for nothing: nan, n/a, none, null, inf, -.
bool is_absent(std::string_view text);

// Empty unless `text` is a finite number under that mark, with any grouping in its right places.
std::optional<double> parse_number(std::string_view text, DecimalMark mark = DecimalMark::point);

// Under a point, else under a comma: for telling numbers from words before the mark is known.
std::optional<double> parse_number_with_either_mark(std::string_view text);

// As parse_number, exact over all 64 bits. A fraction is rounded to the nearest whole number.
std::optional<std::int64_t> parse_integer(std::string_view text,
                                          DecimalMark mark = DecimalMark::point);

// True for 1,234 and 1.234, which are different numbers under the two marks.
bool is_ambiguous(std::string_view text);

// True for 16.384.000.000. That is also what a spreadsheet with decimal commas makes of
// 16384.000000, as it takes any point before three digits for grouping.
bool is_grouped_by_points(std::string_view text);

// True for 8.1097E+14, which is what a spreadsheet leaves of a timestamp.
bool has_lost_digits(std::string_view text);

}  // namespace memroof::import::text
