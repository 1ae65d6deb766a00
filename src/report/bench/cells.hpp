#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "devices/ceilings.hpp"
#include "report/terminal/style.hpp"

// Table cells and lines that the benchmark reports share.
namespace memroof::report::bench_text {

std::string title(const Style& style, std::string_view device, std::string_view backend,
                  std::optional<double> hbm_peak_bytes_per_s);

std::string binary_size(double bytes);                             // "24 MiB"
std::string spread(const devices::Figure& figure);                 // "0.4%": from lowest to highest
std::string clocks(const devices::Figure& figure);                 // "1980/2619", or empty
std::string percent_of(double part, std::optional<double> whole);  // "96.1%", or empty

}  // namespace memroof::report::bench_text
