#pragma once

// Figures as every report spells them. Those with a unit are in support/units.hpp.

#include <optional>
#include <string>

namespace memroof::report {

// "66%", "4.2%", "<0.1%"; "-" if unknown.
std::string format_pct(std::optional<double> pct);

// Each is empty if unknown.
std::string format_tenths_pct(std::optional<double> pct);  // "96.1%"
std::string format_speedup(std::optional<double> times);   // "1.44x"

// A rate in GB/s, without the unit: "3,180", "6.20".
std::string format_gigabytes(double bytes_per_s);

}  // namespace memroof::report
