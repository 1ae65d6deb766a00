#include "devices/plateaus.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "devices/ceilings_file.hpp"
#include "harness/files.hpp"

namespace memroof::devices {
namespace {

using Found = std::vector<std::pair<std::string_view, double>>;

constexpr double mebibyte = 1 << 20;

// Caches that serve all of a working set that fits, and their share of one that does not.
std::vector<SweepPoint> sweep_through(const std::vector<SweepPoint>& caches, double memory_speed,
                                      std::size_t largest_bytes = std::size_t{2} << 30) {
  std::vector<SweepPoint> sweep;
  for (const std::size_t size : sweep_sizes(largest_bytes)) {
    const auto bytes = static_cast<double>(size);
    double served = 0;
    double time = 0;
    for (const SweepPoint& cache : caches) {
      const double share = std::min(1.0, cache.bytes / bytes) - served;
      time += share / cache.speed;
      served += share;
    }
    sweep.push_back({bytes, 1 / (time + (1 - served) / memory_speed)});
  }
  return sweep;
}

Found levels_in(const std::vector<SweepPoint>& sweep, SweepLimits limits) {
  Found found;
  for (const Plateau& plateau : find_plateaus(sweep, limits)) {
    found.emplace_back(name_of(plateau.level), sweep[plateau.last].bytes / mebibyte);
  }
  return found;
}

TEST(Plateaus, FindInfinityCacheBetweenL2AndHbm) {
  const auto sweep = sweep_through({{32 << 10, 70}, {4 << 20, 24}, {256 << 20, 11}}, 4.2);
  EXPECT_EQ(levels_in(sweep, {true, true}),
            (Found{{"l1", 1.0 / 32}, {"l2", 4}, {"last_level", 256}, {"hbm", 2048}}));
}

TEST(Plateaus, TakeNoSecondStepInL2ForALevelOfItsOwn) {
  const auto sweep = sweep_through({{128 << 10, 30}, {4 << 20, 9}, {64 << 20, 6}}, 3);
  EXPECT_EQ(levels_in(sweep, {false, false}), (Found{{"l1", 0.125}, {"l2", 4}}));
}

TEST(Plateaus, DoNotNameACacheWhoseEndWasNotSeen) {
  const auto sweep = sweep_through({{32 << 10, 70}, {64 << 20, 24}}, 4, 16 << 20);
  EXPECT_EQ(levels_in(sweep, {false, true}), (Found{{"l1", 1.0 / 32}}));
}

TEST(Plateaus, AnH100sSweepShowsItsL1AndL2) {
  const auto h100 = load_ceilings(harness::source_path("tests/fixtures/ceilings-1.json"));
  std::vector<SweepPoint> sweep;
  sweep.reserve(h100.working_sets.size());
  for (const auto& [bytes, rate] : h100.working_sets) sweep.push_back({bytes, rate.value});
  const auto plateaus = find_plateaus(sweep, {true, false});
  ASSERT_EQ(plateaus.size(), 3);
  // 132 SMs take 128 bytes a cycle from L1 at 1980 MHz; 80 slices of L2 give 64 at 1710 MHz.
  EXPECT_NEAR(sweep[plateaus[0].typical].speed / (132 * 128 * 1.98e9), 0.95, 0.05);
  EXPECT_NEAR(sweep[plateaus[1].typical].speed / (80 * 64 * 1.71e9), 0.95, 0.05);
  EXPECT_NEAR(sweep[plateaus[1].last].bytes / mebibyte, 37.5, 12.5);  // half to all of its 50
}

TEST(Plateaus, AnL1ThatHoldsOnPastItsSizeIsNoL2) {
  const auto sweep = sweep_through({{1 << 20, 33}, {32 << 20, 8}}, 3);
  const Found right{{"l1", 1}, {"l2", 32}};
  EXPECT_EQ(levels_in(sweep, {false, false}), right);
  EXPECT_EQ(levels_in(sweep, {false, true}), right);
  EXPECT_EQ(levels_in(sweep_through({{1 << 20, 33}}, 3), {false, false, 50 << 20}),
            (Found{{"l1", 1}}));
}

TEST(Plateaus, ASmallL2IsStillOne) {
  const auto sweep = sweep_through({{32 << 10, 30}, {1 << 20, 8}}, 3);
  EXPECT_EQ(levels_in(sweep, {false, false, 1 << 20}), (Found{{"l1", 1.0 / 32}, {"l2", 1}}));
}

TEST(Plateaus, AStoredFileWhoseL2IsItsL1IsMended) {
  for (const char* file :
       {"tests/fixtures/ceilings-1-l1-taken-for-l2.json", "examples/h100-ceilings.json"}) {
    const auto h100 = load_ceilings(harness::source_path(file));
    EXPECT_NEAR(level_ceiling(h100, Level::l1).value() / (132 * 128 * 1.98e9), 0.95, 0.05);
    EXPECT_NEAR(level_ceiling(h100, Level::l2).value() / (80 * 64 * 1.71e9), 0.95, 0.05);
    EXPECT_FALSE(h100.unknown.contains("levels.l1"));
  }
}

TEST(Plateaus, SurviveOneSlowPoint) {
  auto sweep = sweep_through({{16 << 10, 30}, {8 << 20, 10}}, 3);
  sweep[14].speed /= 2;
  EXPECT_EQ(levels_in(sweep, {false, true}), (Found{{"l1", 1.0 / 64}, {"l2", 8}}));
}

}  // namespace
}  // namespace memroof::devices
