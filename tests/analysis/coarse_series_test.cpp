#include <gmock/gmock.h>

#include "analysis/made_profile.hpp"
#include "devices/gpm.hpp"

namespace memroof::analysis::made {
namespace {

// Phases of back-to-back graph launches of 1 ms, as NVML's GPM would see them.
class GpmRun {
 public:
  static constexpr std::int64_t ms = 1000 * us;

  void phase(std::uint32_t graph, std::int64_t from_ms, std::int64_t to_ms, double pct_of_peak) {
    for (std::int64_t at = from_ms; at < to_ms; ++at) {
      bytes_by_ms_[at] += pct_of_peak / 100 * peak_bytes_per_s / 1000;
      if (graph == 0) continue;  // another program's
      auto& launch = run_.launch("kernel", at * ms, ms);
      launch.graph = graph;
      launch.correlation = run_.tables().launches.size();
    }
  }

  Result analyse(std::int64_t lag_ms) {
    constexpr std::int64_t sample_ms = 105;
    profile::SampleSeries series{.counters = {devices::gpm::hbm_bytes_counter}};
    for (std::int64_t start = 0; start < 4000; start += sample_ms) {
      double bytes = 0;
      for (auto at = start; at < start + sample_ms; ++at) bytes += bytes_by_ms_[at - lag_ms];
      series.append(origin_ns + start * ms, origin_ns + (start + sample_ms) * ms, {bytes});
    }
    run_.tables().sample_series = {series};
    return run_.analyse();
  }

 private:
  made::Run run_;
  std::map<std::int64_t, double> bytes_by_ms_;
};

const StepResult& steps_of_graph(const Result& result, int graph) {
  return result.steps.at(
      std::ranges::find(result.steps, "graph " + std::to_string(graph), &StepResult::name) -
      result.steps.begin());
}

}  // namespace

TEST(CoarseSeries, EachPhaseGetsItsOwnShareHoweverLateTheSamplesAre) {
  GpmRun run;
  run.phase(1, 330, 1530, 20);
  run.phase(2, 1530, 2130, 80);
  for (const std::int64_t lag_ms : {0, 40, 100}) {
    const Result result = run.analyse(lag_ms);
    EXPECT_NEAR(*steps_of_graph(result, 1).hbm->pct_of_peak, 20, 1) << lag_ms;
    EXPECT_NEAR(*steps_of_graph(result, 2).hbm->pct_of_peak, 80, 1) << lag_ms;
    EXPECT_NEAR(*result.devices[0].hbm->pct_of_peak, (1200 * 20 + 600 * 80) / 1800.0, 0.01);
    EXPECT_FALSE(result.devices[0].hbm->read_bytes);
    EXPECT_FALSE(result.kernels[0].traffic[Level::hbm]);
    EXPECT_THAT(result.warnings, testing::IsEmpty());
  }
}

TEST(CoarseSeries, StepsThatShareEverySampleAreUnknown) {
  GpmRun run;
  for (std::int64_t at = 300; at < 1300; at += 20) {
    run.phase(1, at, at + 10, 20);
    run.phase(2, at + 10, at + 20, 80);
  }
  const Result result = run.analyse(0);
  EXPECT_NEAR(*result.devices[0].hbm->pct_of_peak, 50, 0.01);
  EXPECT_THAT(steps_of_graph(result, 1).hbm.why(), testing::HasSubstr("to itself"));
}

TEST(CoarseSeries, APhaseWhoseSamplesAllStraddleItsStartIsUnknown) {
  GpmRun run;
  run.phase(1, 450, 630, 80);
  run.phase(2, 630, 1500, 20);
  const Result result = run.analyse(100);
  EXPECT_NEAR(*steps_of_graph(result, 2).hbm->pct_of_peak, 20, 1);
  EXPECT_FALSE(steps_of_graph(result, 1).hbm);
}

TEST(CoarseSeries, AShortRunIsUnknownAndOtherProgramsAreNoticed) {
  GpmRun run;
  run.phase(1, 300, 330, 80);
  run.phase(0, 2000, 3000, 50);
  const Result result = run.analyse(0);
  EXPECT_THAT(result.devices[0].hbm.why(), testing::HasSubstr("at least 100 ms"));
  EXPECT_THAT(ids_of(result.warnings), testing::Contains("untraced-work"));
}

}  // namespace memroof::analysis::made
