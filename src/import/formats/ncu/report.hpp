#pragma once

// Nsight Compute's own file, .ncu-rep, which ByteStream also makes of .ncu-repz.

#include "import/format.hpp"

namespace memroof::import::ncu {

inline bool is_report(const InputFile& file) {
  return file.head.starts_with(std::string_view("NVR\0", 4));
}

// One that is cut off gives its whole launches, and a loss.
Part read_report(const std::filesystem::path& file, const CounterFilter& wants_counter);

}  // namespace memroof::import::ncu
