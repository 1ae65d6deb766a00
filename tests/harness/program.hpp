#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace memroof::harness {

struct Outcome {
  int status = 0;  // as a shell gives it: 128 + the signal, if killed
  std::string out;
  std::string err;
};

using Environment = std::map<std::string, std::string>;

std::filesystem::path memroof_program();
bool memroof_is_sanitized();

// Runs a command with no input, in an empty folder that also serves as its home for caches and
// configuration. `environment` adds to ours.
Outcome run(const std::vector<std::string>& command, const Environment& environment = {});
Outcome run_memroof(std::vector<std::string> arguments, const Environment& environment = {});

}  // namespace memroof::harness
