#pragma once

// The file that --needs names; docs/reference/needs.md describes it.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/needs/need.hpp"

namespace memroof::analysis::needs {

struct Rule {
  std::size_t line = 0;
  std::string match;                                 // of a kernel's name
  std::optional<std::array<std::uint64_t, 3>> grid;  // in blocks
  std::string range;                                 // for a step, empty means each graph launch
  Need need;
};

struct Rules {
  std::filesystem::path file;
  std::vector<Rule> kernels;
  std::vector<Rule> steps;
};

// Throws a UserError that names the file and the line.
Rules read_needs_file(const std::filesystem::path& file);

}  // namespace memroof::analysis::needs
