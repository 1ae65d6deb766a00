#include "devices/memory_name.hpp"

#include "devices/hardware.hpp"

namespace memroof::devices {

std::string_view memory_of_board(const std::string& name) {
  const Hardware hardware = resolve({.name = name});
  return hardware.arch.empty() && name.find("HBM") == name.npos ? "DRAM" : hardware.memory_name();
}

std::string with_memory_named(std::string text, std::string_view memory) {
  for (std::size_t at = 0; memory != "HBM" && (at = text.find("HBM", at)) != text.npos;) {
    text.replace(at, 3, memory);
    if (const auto gap = text.find("  ", at); gap < text.find('\n', at)) text.erase(gap, 1);
  }
  return text;
}

}  // namespace memroof::devices
