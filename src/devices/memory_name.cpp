#include "devices/memory_name.hpp"

#include <cctype>

#include "devices/hardware.hpp"

namespace memroof::devices {

std::string_view memory_of_board(const std::string& name) {
  const Hardware hardware = resolve({.name = name});
  return hardware.arch.empty() && name.find("HBM") == name.npos ? "DRAM" : hardware.memory_name();
}

std::string with_memory_named(std::string text, std::string_view memory) {
  const auto is_in_name = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = 0; memory != "HBM" && (at = text.find("HBM", at)) != text.npos; ++at) {
    // A style's escape code ends in 'm'.
    if (is_in_name(at + 3) || (is_in_name(at - 1) && text[at - 1] != 'm')) continue;
    text.replace(at, 3, memory);
    if (const auto gap = text.find("  ", at); gap < text.find('\n', at)) text.erase(gap, 1);
  }
  return text;
}

}  // namespace memroof::devices
