#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "harness/files.hpp"
#include "harness/program.hpp"

namespace memroof::cli {

// A test that reads other tools' traces, and exports them into a folder of its own.
class TraceFiles : public testing::Test {
 protected:
  static std::string fixture(const std::string& name) {
    return harness::source_path("tests/fixtures/traces/" + name);
  }

  // Returns the path of what it wrote.
  std::string exported(const std::string& input, const char* format, const char* name,
                       const std::vector<std::string>& more = {}) {
    std::vector<std::string> arguments = {"export",  input, "--format",   format,
                                          "--force", "-o",  folder / name};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const auto outcome = harness::run_memroof(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return folder / name;
  }

  harness::TempFolder folder;
};

}  // namespace memroof::cli
