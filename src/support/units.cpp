#include "support/units.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "support/error.hpp"
#include "support/spaces.hpp"
#include "support/text.hpp"

namespace memroof::support {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr std::array decimal_byte_units{Unit{"B", 1},    Unit{"kB", 1e3},  Unit{"MB", 1e6},
                                        Unit{"GB", 1e9}, Unit{"TB", 1e12}, Unit{"PB", 1e15}};
constexpr std::array binary_byte_units{Unit{"KiB", 0x1p10}, Unit{"MiB", 0x1p20},
                                       Unit{"GiB", 0x1p30}, Unit{"TiB", 0x1p40}};
constexpr std::array time_units{Unit{"ns", 1}, Unit{"us", 1e3}, Unit{"ms", 1e6}, Unit{"s", 1e9}};

std::string three_digits(double value) {
  const double size = std::abs(value);
  if (size >= 99.95 && size < 1e18) {
    return (value < 0 ? "-" : "") + format_count(static_cast<std::uint64_t>(std::round(size)));
  }
  return fmt::format("{:.{}f}", value, size >= 9.995 ? 1 : 2);
}

std::string in_fitting_unit(double value, std::span<const Unit> units) {
  std::size_t i = 0;
  while (i + 1 < units.size() && std::abs(value) >= 999.5 * units[i].size) ++i;
  if (i == 0) return fmt::format("{:.0f} {}", value, units[0].name);
  return fmt::format("{} {}", three_digits(value / units[i].size), units[i].name);
}

// A number that is not negative, followed by one of `units`, or by nothing if `bare_size` is given.
std::optional<double> quantity(std::string_view text, std::span<const Unit> units,
                               std::optional<double> bare_size) {
  std::string storage;
  text = trimmed(with_plain_spaces(text, storage));
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || !std::isfinite(number) || number < 0) return std::nullopt;
  const auto name = trimmed(text.substr(static_cast<std::size_t>(rest - text.data())));
  if (name.empty() && bare_size) return number * *bare_size;
  for (const auto& unit : units) {
    if (equal_ignoring_case(name, unit.name)) return number * unit.size;
  }
  return std::nullopt;
}

std::optional<double> byte_quantity(std::string_view text, std::optional<double> bare_size) {
  const auto decimal = quantity(text, decimal_byte_units, bare_size);
  return decimal ? decimal : quantity(text, binary_byte_units, bare_size);
}

}  // namespace

std::string format_count(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string format_bytes(double bytes) { return in_fitting_unit(bytes, decimal_byte_units); }

std::string format_time(double nanoseconds) { return in_fitting_unit(nanoseconds, time_units); }

std::string format_rate(double bytes_per_second) {
  return three_digits(bytes_per_second / 1e9) + " GB/s";
}

double parse_bytes(std::string_view text) {
  if (const auto bytes = byte_quantity(text, 1)) return *bytes;
  throw UserError(fmt::format("'{}' is not a size. Write it like 512MB or 2GiB.", text));
}

double parse_rate(std::string_view text) {
  const std::string lower = lower_case(trimmed(text));
  std::string_view size = lower;
  if (size.ends_with("/s") || size.ends_with("ps")) size.remove_suffix(2);
  if (const auto rate = byte_quantity(size, std::nullopt); rate && *rate > 0) return *rate;
  throw UserError(fmt::format("'{}' is not a bandwidth. Write it like 4800GB/s or 4.8TB/s.", text));
}

double parse_nanoseconds(std::string_view text) {
  if (const auto time = quantity(text, time_units, 1e9)) return *time;
  throw UserError(fmt::format("'{}' is not a time. Write it like 1.5s, 200ms or 20us.", text));
}

}  // namespace memroof::support
