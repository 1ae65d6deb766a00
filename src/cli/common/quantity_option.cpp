#include "cli/common/quantity_option.hpp"

#include <fmt/format.h>

#include <charconv>
#include <map>

#include "support/error.hpp"
#include "support/text.hpp"

namespace memroof::cli {
namespace {

double parse_period_ns(std::string_view text) {
  static const std::map<std::string, double> times{{"ps", 1e-3}, {"ns", 1}, {"us", 1e3}};
  static const std::map<std::string, double> frequencies{{"mhz", 1e-3}, {"ghz", 1}};
  text = support::trimmed(text);
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const std::string unit = support::lower_case(support::trimmed({rest, text.data() + text.size()}));
  if (error == std::errc{} && times.contains(unit)) return number * times.at(unit);
  if (error == std::errc{} && frequencies.contains(unit))
    return 1 / (number * frequencies.at(unit));
  throw support::UserError(
      fmt::format("'{}' needs a number and its unit, such as 600ns, 416ps or 2.4GHz.", text));
}

}  // namespace

std::optional<double> quantity_option(std::string_view option,
                                      const std::optional<std::string>& text, ParseQuantity parse) {
  try {
    return text ? std::optional(parse(*text)) : std::nullopt;
  } catch (const support::UserError& error) {
    throw support::UserError(fmt::format("{}: {}", option, error.what()));
  }
}

std::optional<double> positive_quantity(std::string_view option,
                                        const std::optional<std::string>& text,
                                        ParseQuantity parse) {
  constexpr double widest_range = 1e18;
  const auto value = quantity_option(option, text, parse);
  if (!value || (*value > 1 / widest_range && *value < widest_range)) return value;
  throw support::UserError(
      fmt::format("{}: '{}' must be above zero, and of a possible size.", option, *text));
}

std::optional<double> positive_duration(std::string_view option,
                                        const std::optional<std::string>& text) {
  return positive_quantity(option, text, parse_period_ns);
}

}  // namespace memroof::cli
