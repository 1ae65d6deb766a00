#pragma once

#include <memory>
#include <string>

#include "record/recorder.hpp"

namespace memroof::record::amd {

// MEMROOF_AMD_ARCH in lower case, or an empty text.
std::string chosen_arch();

// Runs the program under rocprofv3, once for each pass of counters.
std::unique_ptr<Recorder> make_recorder(const Options& options);

}  // namespace memroof::record::amd
