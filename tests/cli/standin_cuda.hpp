#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "harness/files.hpp"
#include "harness/program.hpp"

namespace memroof::cli {

// Runs memroof on the stand-in for NVIDIA's driver and CUPTI (tests/standins/nvidia).
class StandinCuda : public testing::Test {
 protected:
  void SetUp() override {
    if (standin_folder.empty()) GTEST_SKIP() << "built without the CUDA toolkit";
  }

  // Records the stand-in program, taking `steps`, into `profile`.
  harness::Outcome record(std::vector<std::string> options, const std::vector<std::string>& steps) {
    options.insert(options.begin(), {"record", "-o", profile});
    options.insert(options.end(), {"--", program});
    options.insert(options.end(), steps.begin(), steps.end());
    return harness::run_memroof(options, environment);
  }

  // In the script, $memroof and $program are those, and the folder is the current one.
  harness::Outcome script(const std::string& text) {
    environment.insert({{"memroof", harness::memroof_program()}, {"program", program}});
    return harness::run({"sh", "-ec", "cd $0; " + text, folder.path()}, environment);
  }

  const std::filesystem::path standin_folder = STANDIN_CUDA_FOLDER;
  const std::string program = standin_folder / "standin_program";
  const harness::TempFolder folder;
  const std::string profile = folder / "run.memroof";
  harness::Environment environment{{"LD_LIBRARY_PATH", standin_folder},
                                   {"MEMROOF_CUPTI", standin_folder / "libcuda.so.1"}};
};

}  // namespace memroof::cli
