#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace memroof::record {

// What has a program's OpenCL loader record into the folder. Empty if this build has no layer.
std::map<std::string, std::string> opencl_environment(const std::filesystem::path& spool_folder);

struct OpenclSurvey {
  std::filesystem::path loader;      // empty if none is installed
  std::vector<std::string> devices;  // "NVIDIA H200 (NVIDIA CUDA)"
  bool has_layer = false;            // whether this build has one
  bool layer_loaded = false;
};

// Loads the loader and its drivers into this process, with the layer. Call it once.
OpenclSurvey survey_opencl();

}  // namespace memroof::record
