// `record` under a launcher of ranks, which may share a GPU.

#include <gmock/gmock.h>

#include "cli/standin_cuda.hpp"
#include "harness/analysis.hpp"

namespace memroof::cli {
namespace {

using RecordRanks = StandinCuda;

TEST_F(RecordRanks, EachLaunchersRankNamesTheProfile) {
  const auto outcome = script(R"(
    record() { env "$@" $memroof record -q --mode trace -o 'r%r-%%.memroof' true; }
    record SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=8
    record SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=8 RANK=2 WORLD_SIZE=8
    record PMI_RANK=3 PMI_SIZE=8 RANK=7
    record SLURM_PROCID=5
    echo *)");
  EXPECT_EQ(outcome.out, "r0-%.memroof r1-%.memroof r2-%.memroof r3-%.memroof\n");
}

// A sampler replays the recording once, from its start. Had rank 1 its own, it would hold it all.
TEST_F(RecordRanks, RanksShareASamplerThatOutlivesTheFirstAndEndsWithTheLast) {
  environment["STANDIN_RECORDING"] = harness::source_path("tests/fixtures/h200/known-hbm-20us");
  const auto outcome = script(R"(
    export XDG_RUNTIME_DIR=$PWD WORLD_SIZE=2
    RANK=0 $memroof record -o 0.memroof sh -c \
      '$program init replay sleep:500; touch ran; until [ -e joined ]; do sleep .02; done' &
    until [ -e ran ]; do sleep .02; done
    RANK=1 $memroof record --interval 1ms -o other.memroof true
    RANK=1 $memroof record -o 1.memroof sh -c \
      'touch joined; until [ -e 0.memroof ]; do sleep .02; done
       wc -c < 1.memroof.spool/samples-0.spool; $program init'
    wait
    RANK=1 $memroof record --interval 1ms -o later.memroof true
    stat -c %a memroof/samplers-*)");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(std::stoi(outcome.out), 200);
  EXPECT_THAT(outcome.out, testing::EndsWith("\n700\n"));
  EXPECT_THAT(outcome.err, testing::HasSubstr("the same --levels and --interval"));
  EXPECT_THAT(harness::read_file(folder / "later.memroof"),
              testing::Not(testing::HasSubstr("counters-unavailable")));
  const auto report = harness::analyze_json({folder / "0.memroof", folder / "1.memroof"});
  EXPECT_NEAR(harness::kernel_named(report, "read_1g")["traffic"]["hbm"]["read_bytes"],
              3.0 * (1 << 30), 1e8);
}

}  // namespace
}  // namespace memroof::cli
