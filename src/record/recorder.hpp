#pragma once

// Runs a program under observation. This folder is the launcher's side: it starts the program,
// samples the GPU beside it, and turns what was collected into a profile. What runs inside the
// program is in guest/.
//
//   const auto recorder = record::make_recorder(options);
//   const auto output = record::Output::claim(path, options.command, overwrite);
//   const record::Ending ending = recorder->run(output.spool_folder());
//   auto profile = recorder->read_profile(output.spool_folder());

#include <filesystem>
#include <functional>
#include <memory>

#include "profile/profile.hpp"
#include "record/launcher/child.hpp"
#include "record/options.hpp"
#include "record/output.hpp"

namespace memroof::record {

// Turns a window's spool folder into its profile, and throws nothing.
using FinishWindow = std::function<void(const Output&)>;

inline constexpr const char* no_windows =
    "Recording only part of a run is not offered in exact or footprint mode, or on AMD GPUs. "
    "Choose launches with --mode exact, --skip and --count instead.";

// One vendor's way to record. Both ways to run throw only before the program has started.
class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() = default;

  // Records the whole run into an existing, empty folder.
  virtual Ending run(const std::filesystem::path& folder) = 0;

  // Records parts of the run. Windows after the first take the free names that follow `first`.
  virtual Ending run_windows(const Output& first, const FinishWindow& finish) = 0;

  // Throws UserError, and leaves whatever was recorded in the folder.
  [[nodiscard]] virtual profile::Profile read_profile(
      const std::filesystem::path& folder) const = 0;

  // Whether the folder holds all that read_profile needs, so that a new process may call it.
  [[nodiscard]] virtual bool folder_is_complete() const = 0;
};

// Whether rocprofv3 is to be used: MEMROOF_AMD_ARCH is set, or rocprofv3 is there and no NVIDIA GPU
// is.
bool records_on_amd();

// With the remedy; empty if footprints can be measured here.
std::string why_no_footprints();

// The recorder for this machine's GPUs. It keeps a reference to the options.
std::unique_ptr<Recorder> make_recorder(const Options& options);

}  // namespace memroof::record
