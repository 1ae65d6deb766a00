#include "record/recorder.hpp"

#include "record/amd/machine.hpp"
#include "record/amd/recorder.hpp"
#include "record/nvidia/recorder.hpp"
#include "support/messages.hpp"

namespace memroof::record {

bool records_on_amd() {
  if (!amd::chosen_arch().empty()) return true;
  return amd::find_rocprofv3() && nvidia::query_driver().gpus.empty();
}

std::string why_no_footprints() {
  if (records_on_amd() || nvidia::query_driver().gpus.empty())
    return "that needs an NVIDIA GPU. Elsewhere, 'memroof analyze --needs' takes the bytes from a "
           "file.";
  return nvidia::find_footprint_tools().why_missing;
}

std::unique_ptr<Recorder> make_recorder(const Options& options) {
  if (records_on_amd()) return amd::make_recorder(options);
  if (!amd::find_gpus().empty() && nvidia::query_driver().gpus.empty()) {
    support::tell(
        "rocprofv3 was not found, so only OpenCL is recorded, and only its times. For HIP and for "
        "counters, install ROCm's rocprofiler-sdk package, or set ROCM_PATH.");
  }
  return nvidia::make_recorder(options);
}

}  // namespace memroof::record
