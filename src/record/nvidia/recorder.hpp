#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "record/nvidia/collection.hpp"
#include "record/recorder.hpp"

namespace memroof::record::nvidia {

// Throws UserError if the options cannot be carried out.
Plan make_plan(const Options& options);

// What the program's environment needs for its CUDA and its OpenCL work to be traced.
std::map<std::string, std::string> traced_environment(const Collection& collection,
                                                      const std::filesystem::path& spool_folder);

// Traces through CUPTI and an OpenCL layer, so it also serves a machine with no NVIDIA GPU.
std::unique_ptr<Recorder> make_recorder(const Options& options);

}  // namespace memroof::record::nvidia
