#pragma once

#include <optional>
#include <string_view>

namespace memroof::import::ncu {

// The factor that takes a value in this unit ("Mbyte", "us", "Gbyte/s", "cycle/nsecond") to base
// units: bytes, counts, hertz, nanoseconds for a time, and seconds under a rate. Empty if the unit
// is a scaled one that is not known.
std::optional<double> factor_to_base_units(std::string_view unit);

// 2.33 Mbyte is 2,330,000 bytes, not the neighbouring double that the product may be.
double scaled(double value, double factor);

}  // namespace memroof::import::ncu
