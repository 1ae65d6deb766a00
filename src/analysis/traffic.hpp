#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "vocabulary/known.hpp"
#include "vocabulary/level.hpp"

namespace memroof::analysis {

// How a figure was got, from the most direct to the least.
enum class Method : std::uint8_t { counted, sampled, fitted, measured, declared, modelled };

// Bytes moved at one level. Totals are scaled to all calls; errors are half-widths at 95%.
struct Traffic {
  Known<double> read_bytes;
  Known<double> write_bytes;
  Known<double> bytes;  // some levels count only this
  Known<double> bytes_per_s;
  Known<double> pct_of_peak;     // of the theoretical peak
  Known<double> pct_of_ceiling;  // of the measured one
  // Where only one direction is known: its rate, which the whole is no less than.
  std::optional<double> least_bytes_per_s;
  std::optional<double> least_pct_of_peak;
  Method method = Method::counted;
  double coverage_pct = 100;
  std::optional<double> read_error_bytes;
  std::optional<double> write_error_bytes;
  std::optional<double> error_bytes;
  bool upper_bound = false;             // the level moved this much at most
  std::string note;                     // caveats, as sentences
  std::string excess_cause;             // a clause, set whenever a share is above 100%
  std::optional<double> counted_in_ns;  // the time of the execution that counted the bytes
};

inline bool has_rate(const std::optional<Traffic>& traffic) {
  return traffic && traffic->bytes_per_s;
}

std::string_view name_of(Method method);
std::string_view label_of(Level level, std::string_view vendor);  // "HBM"; "LDS" or "shared memory"

}  // namespace memroof::analysis
