#include "record/recorder.hpp"

#include "record/amd/machine.hpp"
#include "record/amd/recorder.hpp"
#include "record/nvidia/recorder.hpp"

namespace memroof::record {

bool records_on_amd() {
  if (!amd::chosen_arch().empty()) return true;
  const bool has_amd = !amd::find_gpus().empty() || amd::find_rocprofv3();
  return has_amd && nvidia::query_driver().gpus.empty();
}

std::string why_no_footprints() {
  if (records_on_amd() || nvidia::query_driver().gpus.empty())
    return "that needs an NVIDIA GPU. Elsewhere, 'memroof analyze --needs' takes the bytes from a "
           "file.";
  return nvidia::find_footprint_tools().why_missing;
}

std::unique_ptr<Recorder> make_recorder(const Options& options) {
  return records_on_amd() ? amd::make_recorder(options) : nvidia::make_recorder(options);
}

}  // namespace memroof::record
