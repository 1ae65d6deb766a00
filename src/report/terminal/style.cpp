#include "report/terminal/style.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

namespace memroof::report {
namespace {

std::string_view environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Style Style::for_descriptor(int file_descriptor) {
  const bool terminal = isatty(file_descriptor) == 1 && environment_text("TERM") != "dumb";
  return {.colour = terminal && environment_text("NO_COLOR").empty(), .graphics = terminal};
}

std::string Style::paint(std::string_view text, Tone tone) const {
  constexpr std::array codes_by_tone{0, 1, 2, 32, 33, 31, 36};
  if (!colour || tone == Tone::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes_by_tone.at(static_cast<std::size_t>(tone)), text);
}

std::string Style::bar(double pct, std::size_t columns) const {
  if (!graphics) return {};
  constexpr std::array eighths{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const double share = pct > 0 ? std::min(pct / 100, 1.0) : 0;
  const auto size = static_cast<std::size_t>(std::lround(share * 8 * static_cast<double>(columns)));
  std::string filled;
  for (std::size_t i = 0; i < size / 8; ++i) filled += "█";
  filled += eighths.at(size % 8);
  std::string track;
  for (std::size_t i = (size + 7) / 8; i < columns; ++i) track += "·";
  return paint(filled, tone_for_share(pct)) + paint(track, Tone::faint);
}

Tone tone_for_share(double pct) {
  if (pct >= 70) return Tone::good;
  return pct >= 40 ? Tone::fair : Tone::poor;
}

}  // namespace memroof::report
