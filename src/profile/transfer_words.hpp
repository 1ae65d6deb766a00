#pragma once

// How files spell a transfer's enumerations, in the order of their values.

#include <array>
#include <string_view>

namespace memroof::profile {

inline constexpr std::array<std::string_view, 6> transfer_kind_words = {
    "copy", "fill", "map", "unmap", "migration", "fault"};
inline constexpr std::array<std::string_view, 6> direction_words = {"unknown", "h2d", "d2h",
                                                                    "d2d",     "p2p", "h2h"};
inline constexpr std::array<std::string_view, 5> host_memory_words = {"unknown", "none", "pageable",
                                                                      "pinned", "managed"};

}  // namespace memroof::profile
