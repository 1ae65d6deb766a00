#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collect/child.hpp"
#include "commands/record_options.hpp"
#include "profile/profile.hpp"

namespace memroof::commands {

// Whether `record` is to use rocprofv3: MEMROOF_AMD_ARCH is set, or the machine has no NVIDIA GPU
// and does have an AMD one or rocprofv3.
bool records_on_amd();

struct AmdRecording {
  collect::Ending ending;
  std::string mode;
  std::vector<std::filesystem::path> outputs;  // a folder for each pass, and one of OpenCL spools
  std::vector<profile::Note> notes;

  // Throws UserError, and leaves the folders as they are.
  [[nodiscard]] profile::Profile read_profile(bool keep_arguments) const;
};

// Runs the program once a pass, recording into the existing `folder`. Throws only before the
// program has run.
AmdRecording record_amd(const RecordOptions& options, const std::filesystem::path& folder);

}  // namespace memroof::commands
