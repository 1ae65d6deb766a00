#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "harness/user_error.hpp"
#include "import/import.hpp"

namespace memroof::import::json_traces_test {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string sound_kernel =
    R"({"ph": "X", "cat": "kernel", "name": "a b", "ts": 10, "dur": 2})";

std::string trace_of(const std::string& events) {
  return R"({"schemaVersion": 1, "traceEvents": [)" + events + "]}";
}

profile::Profile read_events(const std::string& events) {
  const harness::TempFolder folder;
  return read(folder.write("trace.json", trace_of(events)));
}

TEST(PyTorchTrace, AKernelWithADurationIsReadWhateverItsPhase) {
  for (const char* phase : {R"("ph": "x",)", R"("ph": 7,)", R"("PH": "X",)", ""}) {
    const auto profile = read_events(sound_kernel + ", {" + phase +
                                     R"("cat": "kernel", "name": "c", "ts": 20, "dur": 3})");
    ASSERT_EQ(profile.launches.size(), 2) << phase;
    EXPECT_EQ(profile.launches[1].duration_ns(), 3000);
    EXPECT_THAT(profile.losses, testing::IsEmpty());
  }
}

TEST(PyTorchTrace, WorkThatCannotBeReadIsCounted) {
  const std::string unreadable = R"(
      {"ph": "B", "cat": "kernel", "name": "c", "ts": 20},
      {"ph": "?", "cat": "cuda_runtime", "name": "cudaMemcpy", "ts": 30},
      {"ph": "X", "cat": "kernal", "ts": 40, "dur": 1, "args": {"device": 0, "stream": 7}},
      {"ph": "f", "cat": "ac2g", "name": "an arrow, which is no work", "ts": 20})";
  const auto profile = read_events(sound_kernel + "," + unreadable);
  EXPECT_EQ(profile.launches.size(), 1);
  EXPECT_EQ(profile.losses.at(0).id, "events-skipped");
  EXPECT_EQ(profile.losses.at(0).count, 3);
  EXPECT_THAT(harness::user_error_of([&] { read_events(unreadable); }),
              HasSubstr("unknown category or \"ph\""));
}

TEST(PyTorchTrace, OnlySpacesAreMadePlainInAName) {
  // The last byte of U+00E0 in UTF-8 is that of a no-break space.
  const auto profile = read_events(sound_kernel + R"(,
      {"ph": "X", "cat": "kernel", "name": "a\u2009b\u200b", "ts": 20, "dur": 2},
      {"ph": "X", "cat": "kernel", "name": "voil\u00e0", "ts": 30, "dur": 2})");
  ASSERT_EQ(profile.kernels.size(), 2);
  EXPECT_EQ(profile.kernels[1].name, "voil\u00e0");
}

TEST(RocprofTrace, AKernelOutlivesAFaultInItsPhaseOrItsStart) {
  const auto profile = read_events(R"(
      {"ph": "x", "name": "a", "args": {"BeginNs": "100", "EndNs": "600", "dev-id": "1"}},
      {"ph": "X", "name": "b", "args": {"BeginNs": "?", "EndNs": "900", "dev-id": "1"}})");
  ASSERT_EQ(profile.launches.size(), 2);
  EXPECT_FALSE(profile.launches[0].timed());
  EXPECT_EQ(profile.launches[1].duration_ns(), 500);
  EXPECT_THAT(harness::note_ids(profile), ElementsAre("timestamps-impossible"));
}

TEST(RocprofTrace, AKernelOnAnUnreadableDeviceIsNamed) {
  const auto read = [] {
    read_events(R"({"ph": "X", "name": "a", "args": {"BeginNs": "100", "dev-id": "l"}})");
  };
  EXPECT_THAT(harness::user_error_of(read), HasSubstr("device id of 'a' at BeginNs 100"));
}

}  // namespace memroof::import::json_traces_test
