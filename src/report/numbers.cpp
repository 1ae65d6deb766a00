#include "report/numbers.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/units.hpp"

namespace memroof::report {

std::string format_pct(std::optional<double> pct) {
  if (!pct) return "-";
  if (*pct == 0) return "0%";
  if (*pct > 0 && *pct < 0.1) return "<0.1%";
  return fmt::format("{:.{}f}%", *pct, *pct < 9.95 ? 1 : 0);
}

std::string format_tenths_pct(std::optional<double> pct) {
  if (!pct) return "";
  return fmt::format("{:.1f}%", std::abs(*pct) < 0.05 ? 0.0 : *pct);  // never "-0.0%"
}

std::string format_speedup(std::optional<double> times) {
  return times ? fmt::format("{:.2f}x", *times) : "";
}

std::string format_gigabytes(double bytes_per_s) {
  const std::string rate = support::format_rate(bytes_per_s);
  return rate.substr(0, rate.find(' '));
}

}  // namespace memroof::report
