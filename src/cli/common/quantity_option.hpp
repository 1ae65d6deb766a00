#pragma once

// Options that take a quantity with its unit. Each function returns nothing if the option was not
// given, and throws a UserError that names it.

#include <optional>
#include <string>
#include <string_view>

namespace memroof::cli {

using ParseQuantity = double (*)(std::string_view);

std::optional<double> quantity_option(std::string_view option,
                                      const std::optional<std::string>& text, ParseQuantity parse);
std::optional<double> positive_quantity(std::string_view option,
                                        const std::optional<std::string>& text,
                                        ParseQuantity parse);

// Nanoseconds, from a time with its unit or a frequency: 416ps, 0.416ns, 2.4GHz.
std::optional<double> positive_duration(std::string_view option,
                                        const std::optional<std::string>& text);

}  // namespace memroof::cli
