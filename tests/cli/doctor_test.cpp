#include <gmock/gmock.h>

#include "cli/standin_cuda.hpp"

namespace memroof::cli {
namespace {

class DoctorCuda : public StandinCuda {
 protected:
  // Its report, with line breaks and their indents undone.
  [[nodiscard]] std::string advice() const {
    const auto outcome = harness::run_memroof({"doctor"}, environment);
    EXPECT_EQ(outcome.status, 0);
    std::istringstream words(outcome.out);
    std::string text;
    for (std::string word; words >> word;) text += word + " ";
    return text;
  }
};

TEST_F(DoctorCuda, SaysWhenThereIsNoGpu) {
  environment["STANDIN_GPUS"] = "0";
  EXPECT_THAT(advice(), testing::HasSubstr("NVIDIA's driver shows no GPU"));
}

TEST_F(DoctorCuda, GivesTheRemedyForForbiddenCounters) {
  environment["STANDIN_REFUSAL"] = "35";
  EXPECT_THAT(advice(),
              testing::ContainsRegex("NVIDIA H200.*fail Counters 0.*SYS_ADMIN.*can time kernels"));
}

TEST_F(DoctorCuda, GivesTheRemedyForAMissingCupti) {
  environment["MEMROOF_CUPTI"] = folder / "absent.so";
  EXPECT_THAT(advice(), testing::ContainsRegex("fail Tracing.*MEMROOF_CUPTI"));
}

// The stand-in samples, but cannot run the kernels of known traffic.
TEST_F(DoctorCuda, DoesNotVouchForCountersThatItCouldNotCheck) {
  EXPECT_THAT(advice(), testing::ContainsRegex("ok Counters 0.*fail Self-check.*before you trust"));
}

}  // namespace
}  // namespace memroof::cli
