#pragma once

#include <optional>
#include <string_view>

namespace memroof::import::ncu {

// The factor that takes a value in this unit ("Mbyte", "us", "Gbyte/s", "cycle/nsecond") to base
// units: bytes, counts, hertz, nanoseconds for a time, and seconds under a rate. Empty if the unit
// is a scaled one that is not known.
std::optional<double> factor_to_base_units(std::string_view unit);

}  // namespace memroof::import::ncu
