#include "analysis/time_chart/time_chart.hpp"

#include <gtest/gtest.h>

#include "analysis/analysis.hpp"

namespace memroof::analysis::time_chart {
namespace {

// Launches of 300 ns, one every 1,000 ns, each on the next of `streams` streams.
profile::Profile spaced_launches(std::uint32_t count, std::uint32_t streams) {
  constexpr std::int64_t origin_ns = 1'798'219'719'698'370'855;
  profile::Profile made{.runs = {{.clock_origin_ns = origin_ns}},
                        .devices = {{}},
                        .processes = {{}},
                        .kernels = {{"only"}},
                        .shapes = {{}}};
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::int64_t start_ns = origin_ns + 1000 * i;
    made.launches.push_back(
        {{.start_ns = start_ns, .end_ns = start_ns + 300, .stream = i % streams}});
  }
  return made;
}

TimeChart chart_of(const profile::Profile& profile) {
  const auto catalog = metrics::Catalog::built_in();
  const Analysis analysis(profile, {}, catalog);
  return time_chart(analysis, analysis.report());
}

TEST(TimeChart, LaysLaunchesWithoutATimelineEndToEnd) {
  profile::Profile profile = spaced_launches(3, 1);
  EXPECT_EQ(chart_of(profile).work.rows.at(0).pieces.at(2).start_ns, 2000);
  profile.runs[0].has_timeline = false;
  const TimeChart chart = chart_of(profile);
  EXPECT_EQ(chart.work.rows.at(0).pieces.at(2).start_ns, 600);
  EXPECT_EQ(chart.devices.at(0).to_ns, 900);
}

TEST(TimeChart, PoolsTheStreamsBeyondEight) {
  auto lanes = chart_of(spaced_launches(24, 12)).work.rows;
  std::erase_if(lanes, [](const Lane& lane) { return lane.step.has_value(); });
  ASSERT_EQ(lanes.size(), 9U);
  EXPECT_EQ(lanes.back().label, "other streams");
  EXPECT_EQ(lanes.back().pieces.size(), 4U * 2);
}

TEST(TimeChart, ASampleThatStartsALittleEarlyKeepsItsTrackAndItsBytes) {
  profile::Profile profile = spaced_launches(3, 1);
  profile.devices[0].vendor = "nvidia";
  profile.devices[0].arch = "sm_90";
  const std::int64_t origin_ns = profile.runs[0].clock_origin_ns;
  profile::SampleSeries& series = profile.sample_series.emplace_back();
  series.counters = {"dram__bytes_read.sum"};
  series.append(origin_ns, origin_ns + 1000, {500});
  series.append(origin_ns + 990, origin_ns + 1990, {700});
  const auto tracks = chart_of(profile).rates.rows;
  ASSERT_EQ(tracks.size(), 1U);
  EXPECT_EQ(tracks[0].pieces.at(1).start_ns, 1000);
  EXPECT_DOUBLE_EQ(tracks[0].pieces.at(1).bytes, 700);
}

TEST(TimeChart, MergingKeepsTheCountAndBusyTimeAndNamesTheLongest) {
  Rows<Lane> work{.rows = {{}}};
  work.add(0, {.start_ns = 0, .end_ns = 10, .busy_ns = 10, .kernel = 1, .longest_ns = 10});
  work.add(0, {.start_ns = 20, .end_ns = 50, .busy_ns = 30, .kernel = 2, .longest_ns = 30});
  work.add(0, {.start_ns = 45, .end_ns = 60, .busy_ns = 15, .kernel = 3, .longest_ns = 15});
  work.add(0, {.start_ns = 64, .end_ns = 70, .busy_ns = 6, .kernel = 4, .longest_ns = 6});
  EXPECT_EQ(work.pieces, 4U);
  while (work.merge_ns() < 64) work.coarsen();
  ASSERT_EQ(work.pieces, 2U);
  const Slice& merged = work.rows[0].pieces[0];
  EXPECT_EQ(merged.count, 3U);
  EXPECT_EQ(merged.end_ns, 60);
  EXPECT_EQ(merged.busy_ns, 10 + 40);
  EXPECT_EQ(merged.kernel, 2U);
}

TEST(TimeChart, AMergedRateIsOverTheTimeThatWasSampled) {
  Rows<Track> rates{.rows = {{}}, .tick_ns = 4};
  rates.add(0, {.start_ns = 0, .end_ns = 10, .bytes = 100, .covered_ns = 10});
  rates.add(0, {.start_ns = 30, .end_ns = 60, .bytes = 900, .covered_ns = 30});
  ASSERT_EQ(rates.pieces, 1U);
  EXPECT_DOUBLE_EQ(rates.rows[0].pieces[0].bytes_per_s(), 25e9);
}

}  // namespace
}  // namespace memroof::analysis::time_chart
