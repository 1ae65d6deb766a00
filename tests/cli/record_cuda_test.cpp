// The launcher and the real tracer, on a stand-in for NVIDIA's libraries.

#include <gmock/gmock.h>

#include "cli/standin_cuda.hpp"
#include "harness/analysis.hpp"

namespace memroof::cli {
namespace {

class RecordCuda : public StandinCuda {
 protected:
  [[nodiscard]] nlohmann::json report() const { return harness::analyze_json({profile}); }
  [[nodiscard]] int calls_of(const char* kernel) const {
    return harness::kernel_named(report(), kernel)["calls"];
  }

  void expect_warning(const char* id) const {
    EXPECT_THAT(harness::ids_in(report()["warnings"]), testing::Contains(id));
  }

  void replay_known_traffic() {
    environment["STANDIN_RECORDING"] = harness::source_path("tests/fixtures/h200/known-hbm-20us");
  }
};

TEST_F(RecordCuda, ARealRecordingGivesItsKnownTraffic) {
  replay_known_traffic();
  const auto outcome = record({}, {"init", "replay", "sleep:200", "print:mine"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "mine\n");
  EXPECT_THAT(outcome.err, testing::HasSubstr("laplacian_wide"));

  const auto json = report();
  constexpr double three_gib = 3.0 * (1 << 30);
  EXPECT_NEAR(harness::kernel_named(json, "read_1g")["traffic"]["hbm"]["read_bytes"], three_gib,
              0.03 * three_gib);
  EXPECT_NEAR(harness::kernel_named(json, "copy_1g")["traffic"]["hbm"]["write_bytes"], three_gib,
              0.03 * three_gib);
  EXPECT_NEAR(json["devices"][0]["hbm_peak_bytes_per_s"], 6016.0 / 8 * 3201e6 * 2, 1);
  std::vector<std::string> transfers;
  for (const auto& transfer : json["transfers"]) {
    transfers.push_back(transfer["direction"].dump() + transfer["host_memory"].dump());
  }
  EXPECT_THAT(transfers, testing::IsSupersetOf(
                             {R"("h2d""pageable")", R"("h2d""pinned")", R"("d2h""pinned")"}));
}

TEST_F(RecordCuda, SharesOfThePeakBecomeBytesWhereCuptiSamplesNoBytes) {
  replay_known_traffic();
  environment["STANDIN_SHARES"] = "1";
  record({}, {"init", "replay", "sleep:200"});
  constexpr double three_gib = 3.0 * (1 << 30);
  EXPECT_NEAR(harness::kernel_named(report(), "read_1g")["traffic"]["hbm"]["read_bytes"], three_gib,
              0.03 * three_gib);
}

TEST_F(RecordCuda, ABatchCountsAsItsCopiesWhereCuptiTellsThem) {
  for (const auto& [version, count] : std::map<std::string, int>{{"24", 2}, {"26", 41}}) {
    environment["STANDIN_VERSION"] = version;
    record({"--mode", "trace", "-f"}, {"init", "batch:40:4000", "batch:1:100"});
    const auto copies = report()["transfers"].at(0);
    EXPECT_EQ(copies["count"], count);
    EXPECT_EQ(copies["bytes"], 4100);
  }
}

TEST_F(RecordCuda, ACopyBetweenGpusIsTraced) {
  environment["STANDIN_GPUS"] = "2";
  record({"--mode", "trace"}, {"init", "peer-copy:4000"});
  const auto copy = report()["transfers"].at(0);
  EXPECT_EQ(copy["direction"], "p2p");
  EXPECT_EQ(copy["bytes"], 4000);
  EXPECT_EQ(copy["device_ns"], 1000);
}

TEST_F(RecordCuda, TraceModeGivesTimesShapesAndNames) {
  record({"--mode", "trace"}, {"init", "launch:_Z4axpyPfi:5", "launch:_Z4axpyPfi:7"});
  const auto kernel = report()["kernels"].at(0);
  EXPECT_EQ(kernel["name"], "axpy(float*, int)");
  EXPECT_EQ(kernel["mangled_name"], "_Z4axpyPfi");
  EXPECT_EQ(kernel["time_ns"], 12'000);
  EXPECT_EQ(kernel["shapes"].size(), 2);
  EXPECT_TRUE(kernel["traffic"]["hbm"].is_null());
}

TEST_F(RecordCuda, RefusedCountersAreExplainedBeforeTheRunAndTheTraceGoesOn) {
  const std::map<std::string, std::string> remedies{{"35", "NVreg_RestrictProfilingToAdminUsers"},
                                                    {"26", "dcgmi profile --pause"},
                                                    {"43", "MIG"}};
  for (const auto& [result, remedy] : remedies) {
    environment["STANDIN_REFUSAL"] = result;
    const auto outcome =
        harness::run_memroof({"record", "-fqo", profile, "sh", "-c",
                              "echo started >&2; exec \"$0\" init launch:k:5", program},
                             environment);
    EXPECT_THAT(outcome.err, testing::ContainsRegex(remedy + ".*started"));
    EXPECT_EQ(calls_of("k"), 1);
    expect_warning("counters-unavailable");
  }
}

TEST_F(RecordCuda, WithoutCuptiTheProgramStillRuns) {
  environment["MEMROOF_CUPTI"] = folder / "absent.so";
  const auto outcome = record({}, {"init", "launch:k:5", "exit:3"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, testing::HasSubstr("MEMROOF_CUPTI"));
}

TEST_F(RecordCuda, RangesBecomeStepsEvenIfOpenedBeforeCuda) {
  record({"--mode", "trace"}, {"push:all", "init", "push:step", "launch:a:5", "pop", "launch:b:9",
                               "push:step", "launch:a:5", "pop"});
  const auto json = report();
  std::map<std::string, int> steps;
  for (const auto& step : json["steps"]) steps[step["name"]] = step["count"];
  EXPECT_THAT(steps, testing::ElementsAre(testing::Pair("all", 1), testing::Pair("step", 2)));
  EXPECT_EQ(harness::analyze_json({profile, "--range", "step"})["kernels"].size(), 1);
}

TEST_F(RecordCuda, LaunchCallsAreTracedWithoutARangeOnlyIfAskedFor) {
  record({"--mode", "trace"}, {"init", "launch:k:1"});
  EXPECT_THAT(harness::read_file(profile), testing::Not(testing::HasSubstr("cuLaunchKernel")));
  record({"-f", "--mode", "trace", "--api-calls"}, {"init", "launch:k:1"});
  EXPECT_THAT(harness::read_file(profile), testing::HasSubstr("cuLaunchKernel"));
}

TEST_F(RecordCuda, TracesChildProcessesAndCountsAForkOnce) {
  harness::run_memroof(
      {"record", "--mode", "trace", "-o", profile, "sh", "-c",
       R"("$0" init launch:k:5 child:0 & "$0" init launch:k:5; "$0" push:idle pop; wait)", program},
      environment);
  EXPECT_EQ(calls_of("k"), 2);
  EXPECT_EQ(report()["processes"].size(), 2);
}

TEST_F(RecordCuda, FindsTheUsedGpuByItsUuid) {
  environment["STANDIN_GPUS"] = "3";
  record({"--mode", "trace"}, {"init", "launch:k:5:0"});
  EXPECT_EQ(report()["devices"].size(), 1);
  EXPECT_THAT(harness::read_file(profile), testing::HasSubstr("GPU-03000000"));
  record({"--force", "--mode", "trace"}, {"init", "launch:k:5:0", "launch:k:5:2"});
  EXPECT_EQ(report()["kernels"].size(), 2);
}

TEST_F(RecordCuda, AKilledProgramLeavesAllButItsLastSecond) {
  const auto outcome =
      record({"--mode", "trace"}, {"init", "launch:early:5", "sleep:1000", "raise:9"});
  EXPECT_EQ(outcome.status, 128 + SIGKILL);
  EXPECT_EQ(calls_of("early"), 1);
  expect_warning("trace-cut-short");
}

TEST_F(RecordCuda, AKilledLauncherLeavesSpoolsThatAnalyse) {
  replay_known_traffic();
  EXPECT_EQ(record({}, {"init", "replay", "sleep:1000", "signal-launcher:9", "raise:9"}).status,
            128 + SIGKILL);
  const auto json = harness::analyze_json({profile + ".spool"});
  EXPECT_NEAR(harness::kernel_named(json, "read_1g")["traffic"]["hbm"]["read_bytes"],
              3.0 * (1 << 30), 1e8);
  expect_warning("recording-unfinished");  // found by the profile's name too
}

TEST_F(RecordCuda, NeverWritesToADescriptorThatTheProgramReused) {
  const std::string own = folder.write("own", "");
  record({"--mode", "trace"}, {"init", "sleep:50", "reuse-descriptors:" + own, "launch:k:5"});
  EXPECT_EQ(harness::read_file(own), "");
  EXPECT_EQ(calls_of("k"), 1);
}

TEST_F(RecordCuda, WarnsOfTrafficThatNoTracedWorkMoved) {
  replay_known_traffic();
  record({}, {"init", "sleep:200"});
  expect_warning("untraced-work");
}

TEST_F(RecordCuda, ExactModeCountsAFewLaunchesOfEachShapeAndScalesToAll) {
  record({"--mode", "exact", "--count", "1"},
         {"init", "launch:k:10", "launch:k:10", "launch:k:10", "launch:k:40"});
  const auto kernel = report()["kernels"].at(0);
  EXPECT_EQ(kernel["calls"], 4);
  EXPECT_EQ(kernel["shapes"].size(), 2);
  EXPECT_EQ(kernel["time_ns"], 70'000);
  EXPECT_EQ(kernel["traffic"]["hbm"]["read_bytes"], 70e6);
  EXPECT_EQ(kernel["traffic"]["hbm"]["method"], "counted");
  EXPECT_LT(kernel["traffic"]["hbm"]["coverage_pct"], 100);
}

TEST_F(RecordCuda, ExactModeCountsEachSizeOfWorkBehindOneShape) {
  std::vector<std::string> steps{"init"};
  steps.insert(steps.end(), 5, "repeat:k:20:1");
  steps.insert(steps.end(), 5, "repeat:k:20:8");
  record({"--mode", "exact", "--count", "2"}, steps);
  const auto kernel = report()["kernels"].at(0);
  EXPECT_EQ(kernel["traffic"]["hbm"]["read_bytes"], 5 * 20e6 + 5 * 160e6);
  EXPECT_LT(kernel["traffic"]["hbm"]["coverage_pct"], 100);
}

TEST_F(RecordCuda, TheReportCoversWhatTheProgramAsksToHaveProfiled) {
  record({"--mode", "trace"}, {"init", "launch:before:9", "cuda-profiler-start", "launch:inside:1",
                               "cuda-profiler-stop", "launch:after:9"});
  EXPECT_EQ(report()["kernels"].size(), 1);
  EXPECT_EQ(calls_of("inside"), 1);
  EXPECT_EQ(harness::analyze_json({profile, "--whole-run"})["kernels"].size(), 3);
}

TEST_F(RecordCuda, PagingIsListedWithTheTransfersAndNamedAsTheCause) {
  record({"--mode", "trace"}, {"init", "paging:k:2097152", "paging:k:1048576"});
  const auto json = report();
  std::map<std::string, nlohmann::json> transfers;
  for (const auto& transfer : json["transfers"]) transfers[transfer["kind"]] = transfer;
  EXPECT_EQ(transfers["migration"]["bytes"], 3 << 20);
  EXPECT_EQ(transfers["migration"]["direction"], "h2d");
  EXPECT_EQ(transfers["fault"]["device_ns"], 2 * 90'000);
  EXPECT_EQ(json["kernels"][0]["bound"], "migration");
  EXPECT_EQ(json["findings"][0]["id"], "page-migration");
}

TEST_F(RecordCuda, SamplesAreDecodedOnlyForGpusInUse) {
  environment["STANDIN_GPUS"] = "3";
  const std::string log = environment["STANDIN_DECODE_LOG"] = folder.write("decodings", "");
  record({}, {"init", "sleep:300"});
  EXPECT_EQ(harness::read_file(log), "");
  record({"--force"}, {"init", "launch:k:5"});
  EXPECT_NE(harness::read_file(log), "");
}

TEST_F(RecordCuda, ExactModeChoosesByNameRangeAndPosition) {
  record({"--mode", "exact", "--kernel", "^axpy\\(", "--range", "hot", "--skip", "1"},
         {"init", "launch:_Z4axpyv:1", "push:hot", "launch:other:1", "launch:other:1",
          "launch:_Z4axpyv:1", "launch:_Z4axpyv:1", "pop", "launch:_Z4axpyv:1"});
  const auto json = report();
  EXPECT_EQ(harness::kernel_named(json, "axpy")["traffic"]["hbm"]["coverage_pct"], 25);
  EXPECT_TRUE(harness::kernel_named(json, "other")["traffic"]["hbm"].is_null());
}

TEST_F(RecordCuda, ExactModeNeverReplaysACollective) {
  record({"--mode", "exact"}, {"init", "launch:ncclDevKernel_AllReduce:10", "launch:other:10"});
  const auto json = report();
  EXPECT_TRUE(harness::kernel_named(json, "nccl")["traffic"]["hbm"].is_null());
  EXPECT_FALSE(harness::kernel_named(json, "other")["traffic"]["hbm"].is_null());
}

}  // namespace
}  // namespace memroof::cli
