#include "import/formats/ncu/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "support/text.hpp"

namespace memroof::import::ncu {
namespace {

using Scale = std::pair<std::string_view, double>;

template <std::size_t Count>
std::optional<double> scale_of(const std::array<Scale, Count>& scales, std::string_view name) {
  const auto found = std::ranges::find(scales, name, &Scale::first);
  if (found == scales.end()) return std::nullopt;
  return found->second;
}

std::optional<double> nanoseconds_in(std::string_view unit) {
  static constexpr std::array<Scale, 12> times = {{{"ns", 1},
                                                   {"us", 1e3},
                                                   {"\u00b5s", 1e3},
                                                   {"\u03bcs", 1e3},
                                                   {"ms", 1e6},
                                                   {"s", 1e9},
                                                   {"nsecond", 1},
                                                   {"usecond", 1e3},
                                                   {"msecond", 1e6},
                                                   {"second", 1e9},
                                                   {"minute", 60e9},
                                                   {"hour", 3600e9}}};
  return scale_of(times, unit);
}

// ncu's prefixes are powers of ten. It scales only bytes and hertz; other things are counted.
std::optional<double> size_of(std::string_view unit) {
  static constexpr std::array<Scale, 10> prefixes = {{{"", 1},
                                                      {"k", 1e3},
                                                      {"m", 1e6},
                                                      {"g", 1e9},
                                                      {"t", 1e12},
                                                      {"p", 1e15},
                                                      {"ki", 0x1p10},
                                                      {"mi", 0x1p20},
                                                      {"gi", 0x1p30},
                                                      {"ti", 0x1p40}}};
  for (const std::string_view base : {"byte", "bytes", "hz"}) {
    if (unit.ends_with(base)) return scale_of(prefixes, unit.substr(0, unit.size() - base.size()));
  }
  if (unit.ends_with('b')) return scale_of(prefixes, unit.substr(0, unit.size() - 1)).value_or(1);
  return 1;
}

}  // namespace

double scaled(double value, double factor) {
  const double whole = std::round(value * factor);
  return std::abs(value * factor - whole) <= 1e-15 * std::abs(whole) ? whole : value * factor;
}

std::optional<double> factor_to_base_units(std::string_view unit) {
  const std::string lower = support::lower_case(unit);
  const auto slash = lower.find('/');
  const auto above = support::trimmed(std::string_view(lower).substr(0, slash));
  const auto time_ns = nanoseconds_in(above);
  const auto factor = time_ns ? time_ns : size_of(above);
  if (!factor || slash == std::string::npos) return factor;

  const auto below = support::trimmed(std::string_view(lower).substr(slash + 1));
  if (const auto per_ns = nanoseconds_in(below)) return *factor * (1e9 / *per_ns);
  if (const auto per_size = size_of(below)) return *factor / *per_size;
  return std::nullopt;
}

}  // namespace memroof::import::ncu
