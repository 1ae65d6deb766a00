#include "import/text/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "support/text.hpp"

namespace memroof::import::text {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view take_digits(std::string_view& text) {
  const auto digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_group_separator(std::string_view& text, DecimalMark mark) {
  return take(text, mark == DecimalMark::point ? "," : ".") || take(text, " ") || take(text, "'") ||
         take(text, "\u00a0") || take(text, "\u202f") || take(text, "\u2009") ||
         take(text, "\u2019");
}

// The last group has three digits. Those before it may have two, as in India: 12,34,567.
bool take_whole_part(std::string_view& text, DecimalMark mark, std::string& plain) {
  const auto first = take_digits(text);
  plain += first;
  std::size_t last_group_size = 3;
  while (take_group_separator(text, mark)) {
    const auto group = take_digits(text);
    if (first.empty() || first.size() > 3 || first.front() == '0') return false;
    if (group.size() != 2 && group.size() != 3) return false;
    plain += group;
    last_group_size = group.size();
  }
  return last_group_size == 3;
}

// As from_chars takes it, or empty if the grouping is wrong.
std::string plain_spelling(std::string_view text, DecimalMark mark) {
  std::string plain;
  if (take(text, "-") || take(text, "\u2212")) {
    plain += '-';
  } else {
    take(text, "+");
  }
  if (!take_whole_part(text, mark, plain)) return {};
  if (take(text, mark == DecimalMark::point ? "." : ","))
    plain.append(".").append(take_digits(text));
  if (!text.empty() && text.front() != 'e' && text.front() != 'E') return {};
  return plain.append(text);
}

}  // namespace

bool is_absent(std::string_view text) {
  static constexpr std::array<std::string_view, 12> words = {
      "", "-", "nan", "-nan", "n/a", "#n/a", "na", "none", "null", "inf", "-inf", "-nan(ind)"};
  text = support::trimmed(text);
  return std::ranges::any_of(words,
                             [&](auto word) { return support::equal_ignoring_case(text, word); });
}

std::optional<double> parse_number(std::string_view text, DecimalMark mark) {
  auto value = mark == DecimalMark::point ? parse_all<double>(text) : std::nullopt;
  if (!value) value = parse_all<double>(plain_spelling(support::trimmed(text), mark));
  if (value && !std::isfinite(*value)) return std::nullopt;
  return value;
}

std::optional<double> parse_number_with_either_mark(std::string_view text) {
  const auto with_point = parse_number(text);
  return with_point ? with_point : parse_number(text, DecimalMark::comma);
}

std::optional<std::int64_t> parse_integer(std::string_view text, DecimalMark mark) {
  if (const auto value = parse_all<std::int64_t>(text)) return value;
  // A long double holds every 64-bit integer.
  static_assert(std::numeric_limits<long double>::digits >= 64);
  const auto value = parse_all<long double>(plain_spelling(support::trimmed(text), mark));
  constexpr auto largest = static_cast<long double>(std::numeric_limits<std::int64_t>::max());
  if (!value || std::abs(*value) > largest) return std::nullopt;
  return std::llround(*value);
}

bool is_ambiguous(std::string_view text) {
  const auto with_point = parse_number(text, DecimalMark::point);
  const auto with_comma = parse_number(text, DecimalMark::comma);
  return with_point && with_comma && with_point != with_comma;
}

bool is_grouped_by_points(std::string_view text) {
  return std::ranges::count(text, '.') > 1 && text.find(',') == std::string_view::npos;
}

bool has_lost_digits(std::string_view text) {
  const auto e = std::min(text.find('e'), text.find('E'));
  if (e == std::string_view::npos) return false;
  const auto exponent = parse_integer(text.substr(e + 1));
  // Spreadsheets turn to this form at twelve digits.
  return exponent >= 11 && std::ranges::count_if(text.substr(0, e), is_digit) <= *exponent;
}

}  // namespace memroof::import::text
