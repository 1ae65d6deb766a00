#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "spool/records.hpp"

namespace memroof::guest::footprint {

// What a module's machine code says of its kernels.
struct Cubin {
  struct Function {
    spool::Gap gap = spool::Gap::none;
    bool copies_in_bulk = false;  // which only some versions of the library can follow
    std::uint64_t address = 0;    // of its first instruction, in the line table
  };

  std::map<std::string, Function, std::less<>> kernels;  // by mangled name
  // The image with an address of its own for each function. Empty if it has no line table.
  std::string with_lines;
};

// It has no kernels if the image is damaged, or is for a chip whose instructions we do not know.
Cubin read_cubin(std::string_view image);

}  // namespace memroof::guest::footprint
