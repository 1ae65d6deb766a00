#include "model/extents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::model {

std::vector<std::int64_t> parse_extents(std::string_view text, std::string_view what) {
  constexpr std::int64_t largest_extent = std::int64_t{1} << 40;
  std::string plain = support::lower_case(support::trimmed(text));
  std::erase(plain, '_');
  if (plain.ends_with("^2") || plain.ends_with("^3")) {
    const std::string side = plain.substr(0, plain.size() - 2);
    plain = side + "," + side + (plain.back() == '3' ? "," + side : "");
  }
  const auto separates = [](char c) { return c == 'x' || c == '*' || c == ';'; };
  std::ranges::replace_if(plain, separates, ',');
  const bool by_spaces = plain.find(',') == std::string::npos;

  std::vector<std::int64_t> extents;
  for (const std::string_view field : support::split(plain, by_spaces ? ' ' : ',')) {
    const std::string_view digits = support::trimmed(field);
    if (by_spaces && digits.empty() && !plain.empty()) continue;
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), extent);
    if (error == std::errc::result_out_of_range || extent > largest_extent) {
      throw support::UserError(
          fmt::format("{} is too large: {} is beyond the limit of 2^40.", what, digits));
    }
    // A leading zero is what a thousands separator leaves behind, as in 1,024.
    if (error != std::errc{} || end != digits.data() + digits.size() || extent < 1 ||
        digits.front() == '0') {
      throw support::UserError(
          fmt::format("{} takes whole numbers above zero, without thousands separators, not '{}'.",
                      what, text));
    }
    extents.push_back(extent);
  }
  return extents;
}

}  // namespace memroof::model
