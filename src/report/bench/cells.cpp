#include "report/bench/cells.hpp"

#include <fmt/format.h>

#include <array>

#include "devices/memory_name.hpp"
#include "report/numbers.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::bench_text {

std::string title(const Style& style, std::string_view device, std::string_view backend,
                  std::optional<double> hbm_peak_bytes_per_s) {
  std::string line = style.paint(support::printable(device), Tone::strong);
  if (backend == "cuda") line += " through CUDA";
  if (backend == "opencl") line += " through OpenCL";
  if (hbm_peak_bytes_per_s) {
    line += fmt::format(", {} peak {}", devices::memory_of_board(std::string(device)),
                        support::format_rate(*hbm_peak_bytes_per_s));
  }
  return line + "\n";
}

std::string binary_size(double bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB"};
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 850 && unit + 1 < units.size(); bytes /= 1024) ++unit;
  return fmt::format("{:.3g} {}", bytes, units.at(unit));
}

std::string spread(const devices::Figure& figure) {
  return percent_of(figure.high - figure.low, figure.value);
}

std::string clocks(const devices::Figure& figure) {
  if (!figure.clock_hz) return "";
  const std::string shader = fmt::format("{:.0f}", *figure.clock_hz / 1e6);
  return figure.memory_clock_hz ? fmt::format("{}/{:.0f}", shader, *figure.memory_clock_hz / 1e6)
                                : shader;
}

std::string percent_of(double part, std::optional<double> whole) {
  return whole ? format_tenths_pct(100 * part / *whole) : "";
}

}  // namespace memroof::report::bench_text
