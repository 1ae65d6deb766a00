#pragma once

#include <string_view>

namespace memroof::import::nsys {

// "cudaMemcpyAsync", for CUPTI's "cudaMemcpyAsync_v3020". The "_v2" of a driver call is kept.
inline std::string_view without_version(std::string_view call) {
  constexpr std::size_t shortest_suffix = 6;
  const std::size_t mark = call.rfind("_v");
  const bool versioned = mark != std::string_view::npos && call.size() - mark >= shortest_suffix &&
                         call.find_first_not_of("0123456789", mark + 2) == std::string_view::npos;
  return versioned ? call.substr(0, mark) : call;
}

}  // namespace memroof::import::nsys
