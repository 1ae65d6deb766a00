#pragma once

// What ncu prints without --csv:
//
//   [884] app@127.0.0.1
//     scale(float *, int) (65536, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 9.0
//       ---------------------- ----------- ------------
//       dram__bytes_read.sum         Mbyte       250.00

#include "import/format.hpp"

namespace memroof::import::ncu {

bool holds_console_text(std::string_view head);

// A part for each rank whose label the lines have. Empty if the file holds no launch.
std::vector<Part> read_console_text(const std::filesystem::path& file);

}  // namespace memroof::import::ncu
