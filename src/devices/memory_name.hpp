#pragma once

#include <string>
#include <string_view>

// Our texts say "HBM". For a device whose memory is of another kind, they must say "DRAM".
namespace memroof::devices {

// Where only the board's name is known. HBM is a kind of DRAM, so an unknown board has that.
std::string_view memory_of_board(const std::string& name);

// A table's columns stay where they are, and so does a longer name that holds those letters.
std::string with_memory_named(std::string text, std::string_view memory);

}  // namespace memroof::devices
