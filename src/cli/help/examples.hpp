#pragma once

#include <string_view>
#include <vector>

namespace memroof::cli::help {

struct Example {
  std::string_view command;  // whose help shows it: "memroof bench gemm"
  std::string_view purpose;
  std::string_view line;  // as typed into a shell
};

std::vector<Example> examples_of(std::string_view command);

}  // namespace memroof::cli::help
