#pragma once

#include <gmock/gmock.h>

#include <optional>

#include "bench/open_backend.hpp"
#include "bench/rig.hpp"

namespace memroof::bench::test {

// A test on the back end that its parameter names. It is skipped where that has no device.
class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      rig_.emplace(open_backend(GetParam(), 0), 0.001);
    } catch (const NoDevice& error) {
      GTEST_SKIP() << error.what();
    }
  }

  Rig& rig() { return *rig_; }

 private:
  std::optional<Rig> rig_;
};

// OpenCL runs on the CPU where there is no GPU.
#define RUN_ON_BOTH_BACKENDS(suite)                                   \
  INSTANTIATE_TEST_SUITE_P(Opencl, suite, testing::Values("opencl")); \
  INSTANTIATE_TEST_SUITE_P(GpuCuda, suite, testing::Values("cuda"))

inline auto throws_saying(const std::string& words) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(words));
}

}  // namespace memroof::bench::test
