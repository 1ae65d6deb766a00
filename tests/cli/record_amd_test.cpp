// `memroof record` against a stand-in for rocprofv3, tests/fixtures/rocprofv3/bin/rocprofv3.
// Its table holds a fill and two copies of 8 MiB.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "spool/stack.hpp"
#include "support/text.hpp"

namespace memroof::cli::amd_recording {
namespace {

using harness::analyze_json;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

constexpr double buffer_bytes = 8 << 20;

class RecordOnAmd : public testing::Test {
 protected:
  harness::Outcome record(std::vector<std::string> flags, const std::string& script = "echo ran") {
    flags.insert(flags.begin(), {"record", "--quiet", "-o", output});
    flags.insert(flags.end(), {"--", "sh", "-c", script});
    return harness::run_memroof(flags, environment);
  }

  [[nodiscard]] std::vector<std::string> runs() const {
    if (!std::filesystem::exists(folder / "log")) return {};
    const std::string log = harness::read_file(folder / "log");
    const auto lines = support::split(support::trimmed(log), '\n');
    return {lines.begin(), lines.end()};
  }

  [[nodiscard]] std::filesystem::path kept_folder() const {
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      if (entry.is_directory()) return entry;
    }
    return {};
  }

  harness::TempFolder folder;
  std::string output = folder / "run.memroof";
  std::filesystem::path fixtures = harness::source_path("tests/fixtures/rocprofv3");
  harness::Environment environment = {
      {"PATH", fmt::format("{}:{}", (fixtures / "bin").string(), std::getenv("PATH"))},
      {"MEMROOF_AMD_ARCH", "gfx942"},
      {"REPLAY_ARCH", "gfx942"},
      {"REPLAY_TABLE", fixtures / "copy_counters.csv"},
      {"REPLAY_LOG", folder / "log"}};
};

TEST_F(RecordOnAmd, ByDefaultTheProgramRunsOnceOnEveryChip) {
  for (const char* arch :
       {"gfx908", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201", "gfx942"}) {
    environment["MEMROOF_AMD_ARCH"] = environment["REPLAY_ARCH"] = arch;
    EXPECT_EQ(record({"-f"}).out, "ran\n") << arch;
    EXPECT_THAT(runs().back(), HasSubstr("--pmc")) << arch;
  }
  EXPECT_THAT(runs().back(), HasSubstr("SQ_VALU_MFMA_BUSY_CYCLES"));
  const auto copy = analyze_json({output})["kernels"][0];
  EXPECT_EQ(copy["traffic"]["hbm"]["bytes"], 4 * buffer_bytes);
  EXPECT_EQ(copy["traffic"]["l2"]["bytes"], 4 * buffer_bytes);
}

TEST_F(RecordOnAmd, CountersThatRocprofv3DropsAreNamedAndNotAdvisedAgain) {
  record({});
  const auto analysis = analyze_json({output});
  EXPECT_THAT(analysis["warnings"].dump(), HasSubstr("SQ_VALU_MFMA_BUSY_CYCLES"));
  EXPECT_THAT(analysis["kernels"][0]["unknown"].dump(),
              HasSubstr("does not offer SQ_VALU_MFMA_BUSY_CYCLES"));
}

TEST_F(RecordOnAmd, TheOneRunFindsTheMainLoopButNotItsPeriod) {
  std::string table =
      "Dispatch_ID,Kernel_Name,Grid_Size,Workgroup_Size,Start_Timestamp,End_Timestamp,"
      "TCC_EA0_RDREQ_sum,TCC_BUBBLE_sum,TCC_EA0_WRREQ_sum,TCC_EA0_WRREQ_64B_sum\n"
      "1,set_up,256,256,1001,900001,10,10,0,0\n";
  for (int launch = 0; launch < 60; ++launch) {
    const int start_ns = 1'000'003 * (launch + 1);
    table += fmt::format("{},kernel_{},256,256,{},{},1000000,1000000,0,0\n", launch + 2, launch % 3,
                         start_ns, start_ns + 100'000 * (1 + launch % 3));
  }
  environment["REPLAY_TABLE"] = folder.write("table.csv", table);
  ASSERT_EQ(record({}).status, 0);
  const auto analysis = analyze_json({output});
  const auto& verdict = analysis["verdict"];
  EXPECT_NEAR(verdict["hbm"]["bytes_per_s"], 3 * 128e6 / 600e-6, 1e3);
  const auto& loop = analysis["steps"][verdict["step"].get<int>()];
  EXPECT_EQ(loop["loop_steps"], 20);
  EXPECT_EQ(loop["budget"]["unknown_ns"], 600'000);
  EXPECT_TRUE(loop["period_ns"].is_null());
  EXPECT_TRUE(loop["budget"]["idle_ns"].is_null());
}

// The extension is loaded apart, as Python loads PyTorch's. Two lines launch the same kernel.
TEST_F(RecordOnAmd, LaunchesGetTheirLinesAndOneThatPassesUsByGetsNone) {
  if (harness::memroof_is_sanitized()) GTEST_SKIP() << "Python lacks the sanitizers' runtime";
  const auto script = folder.write("train.py", R"(import ctypes
extension = ctypes.PyDLL(")" STANDIN_HIP_FOLDER R"(/libhip_extension.so")
for step in range(500):
    status = extension.launch(b"scale")
    extension.launch(b"product")
    extension.launch_unseen(b"triton_kernel")
    extension.launch(b"scale")
print(status)
)");
  environment["REPLAY_ROCTX"] = STANDIN_HIP_FOLDER "/libhip_roctx.so";
  const std::string command = fmt::format("exec python3 '{}'", script.string());
  for (const char* levels : {"hbm", "all"}) {
    const auto outcome = record({"-f", "--levels", levels}, command);
    EXPECT_THAT(outcome.out, testing::StartsWith("-8763\n")) << outcome.err;
    const auto analysis = analyze_json({output, "--by", "line", "--whole-run"});
    std::map<std::string, int> calls;
    for (const auto& group : analysis["groups"]) calls[group["name"]] += group["calls"].get<int>();
    EXPECT_THAT(calls, testing::UnorderedElementsAre(Pair(EndsWith("train.py:4"), 500),
                                                     Pair(EndsWith("train.py:5"), 500),
                                                     Pair(EndsWith("train.py:7"), 500),
                                                     Pair(Not(HasSubstr("train.py")), 500)));
    EXPECT_THAT(analysis["steps"].dump(), Not(HasSubstr(spool::observed_range)));
  }
  record({"-f", "--no-sites"}, command);
  EXPECT_THAT(analyze_json({output}).dump(), Not(HasSubstr("train.py:")));
}

TEST_F(RecordOnAmd, RanksInAnyOrderAndGridsOfAnySizeCountOnce) {
  environment["REPLAY_RANKS"] = "3";
  environment["REPLAY_TABLE"] = folder.write(
      "table.csv",
      "Dispatch_ID,Kernel_Name,Grid_Size,Grid_Y,Workgroup_Size,Start_Timestamp,End_Timestamp,"
      "TCC_EA0_RDREQ_sum,TCC_BUBBLE_sum,TCC_EA0_WRREQ_sum,TCC_EA0_WRREQ_64B_sum,TCP_TOTAL_CACHE_"
      "ACCESSES_sum\n"
      "1,huge,1048576,4097,256,1000,3000,10,10,0,0,50\n"
      "2,ragged,300,7,256,4000,6000,10,10,0,0,50\n"
      "3,wrapped,1048576,4096,256,7000,9000,10,10,0,0,50\n");
  ASSERT_EQ(record({"--levels", "all"}).status, 0);
  const auto kernels = analyze_json({output})["kernels"];
  EXPECT_EQ(kernels.size(), 9);
  for (const auto& kernel : kernels) {
    EXPECT_EQ(kernel["calls"], 1);
    EXPECT_EQ(kernel["traffic"]["hbm"]["bytes"], 10 * 128);
    EXPECT_EQ(kernel["traffic"]["l1"]["bytes"], 50 * 128);
  }
}

TEST_F(RecordOnAmd, ExactModeSaysFirstHowManyPassesItTakesAndCountsEachLaunchOnce) {
  const auto outcome = record({"--mode", "exact"}, "echo ran; echo program-speaks >&2");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "ran\nran\nran\nran\n");
  EXPECT_THAT(outcome.err, testing::ContainsRegex("runs once a pass.*program-speaks"));
  EXPECT_THAT(runs(), AllOf(testing::SizeIs(4), Each(HasSubstr("--pmc"))));
  EXPECT_EQ(kept_folder(), "");

  const auto analysis = analyze_json({output});
  const auto& copy = analysis["kernels"][0];
  EXPECT_EQ(copy["calls"], 2);
  EXPECT_EQ(copy["time_ns"], 16000);
  EXPECT_EQ(copy["traffic"]["hbm"]["read_bytes"], 2 * buffer_bytes);
  EXPECT_EQ(copy["traffic"]["l2"]["bytes"], 4 * buffer_bytes);
  EXPECT_EQ(analysis["transfers"][0]["bytes"], 65536);
}

TEST_F(RecordOnAmd, HbmAloneTakesOnePass) {
  ASSERT_EQ(record({"--levels", "hbm"}).status, 0);
  EXPECT_EQ(runs().size(), 1);
  EXPECT_EQ(analyze_json({output})["kernels"][0]["traffic"]["hbm"]["bytes"], 4 * buffer_bytes);
}

TEST_F(RecordOnAmd, TraceModeReadsNoCounters) {
  ASSERT_EQ(record({"--mode", "trace"}).status, 0);
  EXPECT_THAT(runs(), ElementsAre(AllOf(HasSubstr("--kernel-trace"), Not(HasSubstr("--pmc")))));
  EXPECT_EQ(analyze_json({output})["kernels"][0]["time_ns"], 16000);
}

TEST_F(RecordOnAmd, ChosenLaunchesAreCountedAndTheRestTraced) {
  ASSERT_EQ(record({"--mode", "exact", "--kernel", "^co", "--skip", "1", "--count", "1"}).status,
            0);
  EXPECT_THAT(runs(), Each(HasSubstr("--kernel-include-regex=^co --kernel-iteration-range [2-2]")));
  const auto kernels = analyze_json({output})["kernels"];
  EXPECT_EQ(kernels[0]["traffic"]["hbm"]["coverage_pct"], 50);
  EXPECT_EQ(kernels[0]["traffic"]["hbm"]["bytes"], 4 * buffer_bytes);
  EXPECT_EQ(kernels[1]["name"], "fill");
  EXPECT_TRUE(kernels[1]["traffic"]["hbm"].is_null());
}

TEST_F(RecordOnAmd, AChoiceThatRocprofv3AbortsOnIsRefusedBeforeAnyRun) {
  EXPECT_EQ(record({"--kernel", "(?i)copy"}).status, 125);
  EXPECT_EQ(record({"--kernel", "copy("}).status, 125);
  EXPECT_EQ(record({"--mode", "exact", "--count", "5000000"}).status, 125);
  EXPECT_THAT(runs(), testing::IsEmpty());
}

TEST_F(RecordOnAmd, ReturnsTheProgramsStatusWithAProfile) {
  EXPECT_EQ(record({}, "exit 3").status, 3);
  EXPECT_EQ(runs().size(), 1);
  EXPECT_EQ(analyze_json({output})["kernels"].size(), 2);
}

TEST_F(RecordOnAmd, AKilledProgramIsNotRunAgain) {
  const auto outcome = record({"--mode", "exact"}, "kill -TERM $$");
  EXPECT_EQ(outcome.status, 128 + 15);
  EXPECT_EQ(runs().size(), 1);
  EXPECT_THAT(analyze_json({output})["warnings"].dump(), HasSubstr("Only 1 of 4 passes"));
}

TEST_F(RecordOnAmd, Rocprofv3KeepsToItsFolderAndLeavesSignalsToTheProgram) {
  const std::string show =
      "echo $ROCPROF_TMPDIR $ROCPROF_SIGNAL_HANDLERS $ROCPROF_OUTPUT_FILE_NAME";
  EXPECT_EQ(record({"--mode", "trace"}, show).out, output + ".spool 0\n");
  environment.insert({{"ROCPROF_TMPDIR", "/scratch"},
                      {"ROCPROF_SIGNAL_HANDLERS", "1"},
                      {"ROCPROF_OUTPUT_FILE_NAME", "fixed"}});
  EXPECT_EQ(record({"-f", "--mode", "trace"}, show).out, "/scratch 1 %hostname%/%pid%\n");
}

TEST_F(RecordOnAmd, APathThatRocprofv3WouldExpandIsRefusedBeforeAnyRun) {
  output = folder / "50%sparse.memroof";
  const auto outcome = record({});
  EXPECT_EQ(outcome.status, 125);
  EXPECT_THAT(outcome.err, HasSubstr("placeholder"));
  EXPECT_THAT(runs(), testing::IsEmpty());
}

TEST_F(RecordOnAmd, AProgramThatRemovesTheRecordingKeepsItsStatus) {
  EXPECT_EQ(record({"--mode", "trace"}, "rm -r " + output + ".spool; exit 3").status, 3);
}

TEST_F(RecordOnAmd, WithoutAnyOutputThereIsNoProfile) {
  environment["REPLAY_FAULT"] = "pass_1:silent";
  const auto outcome = record({});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("rocprofv3 wrote nothing"));
  EXPECT_FALSE(std::filesystem::exists(output));
  EXPECT_EQ(kept_folder(), "");
}

TEST_F(RecordOnAmd, FilesThatCannotBeImportedAreKept) {
  environment["REPLAY_FAULT"] = "pass_1:cut";
  const auto outcome = record({"--levels", "all"});
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("_results.json"), HasSubstr("is kept in")));
  EXPECT_EQ(analyze_json({kept_folder() / "pass_2"})["kernels"].size(), 2);
}

TEST_F(RecordOnAmd, AChipWithoutAPlanIsTraced) {
  environment["MEMROOF_AMD_ARCH"] = environment["REPLAY_ARCH"] = "gfx803";
  const auto outcome = record({});
  EXPECT_THAT(outcome.err, HasSubstr("Only times were recorded"));
  EXPECT_THAT(runs(), ElementsAre(Not(HasSubstr("--pmc"))));
}

TEST_F(RecordOnAmd, AFirstRunShowsAChipThatIsNotEvident) {
  if (std::filesystem::exists("/dev/kfd") || std::filesystem::exists("/dev/nvidiactl")) {
    GTEST_SKIP() << "this machine's own GPU would be found";
  }
  environment["MEMROOF_AMD_ARCH"] = "";
  EXPECT_THAT(record({}).err, HasSubstr("Set MEMROOF_AMD_ARCH"));
  EXPECT_EQ(runs().size(), 1);
  ASSERT_EQ(record({"-f", "--levels", "all"}).status, 0);
  EXPECT_THAT(runs(), ElementsAre(testing::_, Not(HasSubstr("--pmc")), HasSubstr("--pmc"),
                                  HasSubstr("--pmc")));
  EXPECT_EQ(analyze_json({output})["kernels"][0]["traffic"]["hbm"]["bytes"], 4 * buffer_bytes);
}

TEST_F(RecordOnAmd, DoctorFindsRocprofv3) {
  if (std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "it would run its self-check";
  EXPECT_THAT(harness::run_memroof({"doctor"}, environment).out,
              AllOf(HasSubstr("AMD GPU"), HasSubstr("bin/rocprofv3")));
}

TEST_F(RecordOnAmd, ARealRecordingGivesItsOwnFiguresAgain) {
  REQUIRE_CORPUS();
  const auto workload = harness::corpus_path("amd/mi300x-vcopy");
  environment["REPLAY_TABLE"] = workload / "pmc_perf.csv";
  ASSERT_EQ(record({"--mode", "exact"}).status, 0);
  const auto ours = analyze_json({output})["kernels"][0];
  const auto original = analyze_json({workload})["kernels"][0];
  EXPECT_EQ(ours["traffic"]["hbm"]["read_bytes"], 25210560);  // from its expected.csv
  for (const char* level : {"hbm", "l2", "l1", "lds"}) {
    EXPECT_EQ(ours["traffic"][level]["bytes"], original["traffic"][level]["bytes"]) << level;
  }
  EXPECT_EQ(ours["flops"]["fp64"], 0);
  EXPECT_EQ(ours["flops"]["matrix"], 0);  // a copy has no matrix instruction of any type
}

}  // namespace
}  // namespace memroof::cli::amd_recording
