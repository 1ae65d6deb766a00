// Recording parts of a program that runs on.

#include <gmock/gmock.h>

#include "cli/standin_cuda.hpp"
#include "harness/analysis.hpp"

namespace memroof::cli {
namespace {

class RecordWindows : public StandinCuda {
 protected:
  [[nodiscard]] std::vector<std::string> kernels_in(const char* name) const {
    const auto report = harness::analyze_json({folder / name});
    std::vector<std::string> names;
    for (const auto& kernel : report["kernels"]) names.push_back(kernel["name"]);
    EXPECT_THAT(
        harness::ids_in(report["warnings"]),
        testing::Each(testing::Not(testing::AnyOf("trace-cut-short", "recording-unfinished"))));
    return names;
  }
};

TEST_F(RecordWindows, EachWindowIsAProfileWhileTheProgramRunsOn) {
  const auto outcome = script(R"(
    $memroof record -q --mode trace --paused -o w.memroof $program init launch:before:1 \
      signal-launcher:10 sleep:1000 launch:first:1 signal-launcher:10 await:w.memroof \
      launch:between:1 signal-launcher:10 sleep:1000 launch:second:1 print:done
    LC_ALL=C ls -A)");
  EXPECT_EQ(outcome.out, "done\nw-2.memroof\nw.memroof\n") << outcome.err;
  EXPECT_THAT(kernels_in("w.memroof"), testing::ElementsAre("first"));
  EXPECT_THAT(kernels_in("w-2.memroof"), testing::ElementsAre("second"));
}

TEST_F(RecordWindows, TheProgramsProfilerCallsOpenAndCloseThem) {
  const auto outcome = script(R"(
    $memroof record -q --mode trace --cuda-profiler-api -o w.memroof $program init launch:before:1 \
      cuda-profiler-start launch:first:1 cuda-profiler-stop await:w.memroof launch:between:1 \
      cuda-profiler-start launch:second:1 cuda-profiler-stop launch:after:1
    LC_ALL=C ls -A)");
  EXPECT_EQ(outcome.out, "w-2.memroof\nw.memroof\n") << outcome.err;
  EXPECT_THAT(kernels_in("w.memroof"), testing::ElementsAre("first"));
  EXPECT_THAT(kernels_in("w-2.memroof"), testing::ElementsAre("second"));
}

TEST_F(RecordWindows, ABusyProgramOutlivesTheFirstSubscriber) {
  environment["STANDIN_BUSY"] = "1";
  const auto outcome = script(R"(
    record="$memroof record -q --mode trace"
    $record --paused -o w.memroof $program init signal-launcher:10 sleep:1000 launch:inside:1
    $record --no-sites -o own.memroof $program init profiler-start launch:k:1 profiler-stop)");
  EXPECT_EQ(outcome.out, "the profiler saw 1 kernels, 0 before it asked\n") << outcome.err;
  EXPECT_THAT(kernels_in("w.memroof"), testing::ElementsAre("inside"));
}

TEST_F(RecordWindows, AGraphThatRunsOnKeepsItsTimesInTheWindow) {
  script(R"($memroof record -q --mode trace --duration 1 -o w.memroof $program init \
              graphs-until:w.memroof)");
  const auto kernels = harness::analyze_json({folder / "w.memroof"})["kernels"];
  ASSERT_EQ(kernels.size(), 2);
  for (const auto& kernel : kernels)
    EXPECT_EQ(kernel["time_ns"], 1000 * kernel["calls"].get<int>());
}

TEST_F(RecordWindows, AWindowThatClosesDuringAWaitLeavesLaterStepsApart) {
  script(R"(
    $memroof record -q --mode trace -o w.memroof --duration 60 $program init launch:first:1 \
      signal-launcher:10 synchronize-until:w.memroof signal-launcher:10 sleep:1000 graph:30)");
  const auto report = harness::analyze_json({folder / "w-2.memroof"});
  ASSERT_EQ(report["verdict"]["basis"], "loop");
  EXPECT_EQ(report["steps"][report["verdict"]["step"].get<int>()]["count"], 30);
}

TEST_F(RecordWindows, PagingIsTracedInEachWindowAndNotBetween) {
  const auto outcome = script(R"(
    timeout 30 $memroof record -q --mode trace --cuda-profiler-api -o w.memroof $program init \
      cuda-profiler-start paging:k:1000 cuda-profiler-stop await:w.memroof paging:k:20000 \
      cuda-profiler-start paging:k:300 cuda-profiler-stop await:w-2.memroof await-untraced-paging \
      cuda-profiler-start paging:k:4 cuda-profiler-stop)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  for (const auto& [name, bytes] :
       {std::pair{"w.memroof", 1000}, {"w-2.memroof", 300}, {"w-3.memroof", 4}}) {
    const auto report = harness::analyze_json({folder / name, "--whole-run"});
    int migrated = 0;
    for (const auto& transfer : report["transfers"]) migrated += transfer["bytes"].get<int>();
    EXPECT_EQ(migrated, bytes) << name;
  }
}

TEST_F(RecordWindows, ManagedMemoryFromBeforeTheFirstWindowIsSeenToPage) {
  const auto outcome = script(R"(
    record="timeout 30 $memroof record -q --mode trace --cuda-profiler-api -o"
    $record kept.memroof $program init manage:kept cuda-profiler-start paging:k:1000 &&
    $record freed.memroof $program init manage:freed cuda-profiler-start launch:k:1)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  const auto report = harness::analyze_json({folder / "kept.memroof"});
  EXPECT_EQ(report["kernels"].at(0)["bound"], "migration");
  EXPECT_THAT(harness::ids_in(report["notes"]),
              testing::Not(testing::Contains("footprints-suggested")));
}

TEST_F(RecordWindows, TimeAndSizeBoundAWindow) {
  const auto outcome = script(R"(
    record="$memroof record -q --mode trace -o"
    $record time.memroof --delay 0.7 --duration 1.4 $program init launch:early:1 sleep:1400 \
      launch:inside:1 await:time.memroof launch:late:1 &
    $record size.memroof --max-size 2kB $program init $(yes launch:inside:1 | head -40) \
      await:size.memroof launch:late:1
    $record never.memroof --delay 100 $program exit:3 || echo $?
    $record bad.memroof --max-size 5 true || echo $?
    wait; LC_ALL=C ls -A)");
  EXPECT_EQ(outcome.out, "3\n125\nsize.memroof\ntime.memroof\n") << outcome.err;
  EXPECT_THAT(kernels_in("time.memroof"), testing::ElementsAre("inside"));
  EXPECT_THAT(kernels_in("size.memroof"), testing::ElementsAre("inside"));
}

}  // namespace
}  // namespace memroof::cli
