#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <string>
#include <string_view>

namespace memroof {

// Whether a word of data/collectives.txt begins any part of a name, which may be mangled.
inline bool names_a_collective(std::string_view name) {
  static constexpr auto words = std::to_array<std::string_view>({
#include "vocabulary/collectives.inc"
  });
  // torch.compile names its own kernels after the operators around them.
  if (name.starts_with("triton_")) return false;
  std::string lower(name);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::any_of(words, [&](std::string_view word) {
    for (std::size_t at = 0; (at = lower.find(word, at)) != lower.npos; ++at) {
      if (at == 0 || lower[at - 1] < 'a' || lower[at - 1] > 'z') return true;
    }
    return false;
  });
}

}  // namespace memroof
