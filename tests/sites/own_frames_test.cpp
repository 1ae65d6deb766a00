#include "import/sites/own_frames.hpp"

#include <gmock/gmock.h>

// A launch's frames are in the order that gdb shows in programs that nvcc 13.0 has built.

namespace memroof::import::sites {
namespace {

using testing::ElementsAre;

std::vector<std::string> kept(std::vector<SourceFrame> frames) {
  const std::vector<profile::Kernel> kernels{{"relu(float*, int)"}, {"void scale<2>(float*)"}};
  keep_own_frames(frames, kernels);
  std::vector<std::string> places;
  places.reserve(frames.size());
  for (const auto& frame : frames)
    places.push_back(frame.function + ":" + std::to_string(frame.line));
  return places;
}

SourceFrame bare(const std::string& symbol) { return {"a.out", 0, symbol}; }
SourceFrame at(const std::string& function, std::uint32_t line) { return {"a.cu", line, function}; }

std::vector<SourceFrame> launch_from(const std::vector<SourceFrame>& callers) {
  std::vector<SourceFrame> frames{
      bare("0x1cc2b"),
      bare("cudaLaunchKernel+0x1d4"),
      bare("__cudaLaunchKernel+0x84"),
      {"/usr/local/cuda/include/crt/device_functions.h", 2935, "__cudaLaunchKernel_helper"},
      {"/tmp/a.cudafe1.stub.c", 14, "__device_stub__Z4reluPfi"}};
  frames.insert(frames.end(), callers.begin(), callers.end());
  return frames;
}

TEST(OwnFrames, ALaunchIsAtTheLineOfItsChevrons) {
  EXPECT_THAT(kept(launch_from({at("relu", 2), at("main", 7), bare("_start+0x21")})),
              ElementsAre("main:7"));
  EXPECT_THAT(kept(launch_from({{"/tmp/a.cudafe1.stub.c", 15, "__wrapper__device_stub_scale<2>"},
                                at("scale<2>", 3),
                                at("main", 8)})),
              ElementsAre("main:8"));
}

TEST(OwnFrames, AWrapperMayHaveItsKernelsName) {
  EXPECT_THAT(kept(launch_from({at("relu", 2), at("relu", 5), at("main", 7)})),
              ElementsAre("relu:5", "main:7"));
  EXPECT_THAT(kept({bare("cudaMemcpy+0x40"), at("relu", 6), at("main", 7)}),
              ElementsAre("relu:6", "main:7"));
  EXPECT_THAT(kept({bare("__device_stub__Z4reluPfi+0x94"), bare("relu+0x26"), bare("relu+0x3d"),
                    bare("main+0x32")}),
              ElementsAre("relu+0x3d:0", "main+0x32:0"));
}

TEST(OwnFrames, AWrapperMayBeNamedLikeTheRuntime) {
  EXPECT_THAT(kept(launch_from({at("relu", 2), at("cudaLaunchStep", 6), at("main", 7)})),
              ElementsAre("cudaLaunchStep:6", "main:7"));
  EXPECT_THAT(kept({bare("cudaMemsetAsync+0x40"), bare("cudaStep+0x12"), bare("main+0x32")}),
              ElementsAre("cudaStep+0x12:0", "main+0x32:0"));
}

TEST(OwnFrames, TheToolkitsTemplatesAreTheRuntime) {
  EXPECT_THAT(kept({bare("cudaMallocManaged+0x40"),
                    {"/usr/local/cuda/include/cuda_runtime.h", 516, "cudaMallocManaged<float>"},
                    at("main", 9)}),
              ElementsAre("main:9"));
}

TEST(OwnFrames, WithoutDebugInformationTheStubMayLieInTheKernelsFunction) {
  EXPECT_THAT(kept({bare("cudaLaunchKernel+0x1d4"), bare("scale<2>+0x94"), bare("main+0x32")}),
              ElementsAre("main+0x32:0"));
}

}  // namespace
}  // namespace memroof::import::sites
