#pragma once

#include <filesystem>
#include <string>

namespace memroof::record::nvidia {

// The two libraries that a recording needs beside the driver.
struct Tools {
  std::filesystem::path tracer;
  std::filesystem::path cupti;
  std::string why_missing;  // with the remedy; empty if both were found
};

// MEMROOF_CUPTI names the library outright. Otherwise it is the newest that the driver can run, in
// CUDA_HOME, CUDA_PATH, the toolkit of this build, /usr/local/cuda, NVIDIA's wheels or the loader's
// search path.
Tools find_tools(int driver_cuda_version);

// What footprint mode needs.
struct FootprintTools {
  std::filesystem::path tracer;
  std::filesystem::path patch;
  std::filesystem::path sanitizer;
  std::string why_missing;  // as in Tools
};

// MEMROOF_SANITIZER names Compute Sanitizer's library outright. Otherwise it is looked for where
// CUPTI is.
FootprintTools find_footprint_tools();

}  // namespace memroof::record::nvidia
