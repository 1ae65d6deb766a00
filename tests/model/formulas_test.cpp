// Expected values follow from the formulas in docs/reference/models.md. "Published" ones are
// AMD's: amd-lab-notes for the Laplacian, and gfx950-gluon-tutorials for the GEMM.

#include <gtest/gtest.h>

#include "model/gemm/ranking.hpp"
#include "model/stencil/prediction.hpp"
#include "model/traffic_gap.hpp"

namespace memroof::model {
namespace {

constexpr double mib = 1 << 20;

Machine machine_named(const std::string& device, const Declared& declared = {}) {
  return {devices::resolve({}, {.device = device}), std::nullopt, declared};
}

Stencil laplacian(std::int64_t nx, std::int64_t ny, std::int64_t nz, double store_room = 0) {
  return {.size = {nx, ny, nz}, .type = data_type("f64"), .store_room = store_room};
}

CachePrediction through(const Stencil& stencil, double cache_bytes) {
  return predict(stencil, machine_named("", {.cache_bytes = cache_bytes})).caches.back();
}

void expect_needs(const Stencil& stencil, double read_bytes, double write_bytes) {
  EXPECT_EQ(needed_read_bytes(stencil), read_bytes);
  EXPECT_EQ(needed_write_bytes(stencil), write_bytes);
}

TEST(StencilFormulas, LeastTraffic) {
  expect_needs(laplacian(3, 3, 3), 56, 8);
  expect_needs(laplacian(512, 512, 512), 1073692800, 1061208000);
  expect_needs(laplacian(1024, 1024, 1024), 8589836416, 8539701184);
  expect_needs(laplacian(768, 512, 512), 1610555520, 1593892800);
  expect_needs({{512, 512, 512}, data_type("f32")}, 536846400, 530604000);

  const DataType byte = data_type("int8");
  expect_needs({{10, 10}, byte}, 96, 64);  // all but the corners
  expect_needs({{10, 10}, byte, StencilShape::box}, 100, 64);
  expect_needs({{5, 5, 5}, byte, StencilShape::star, 2}, 13, 1);
  expect_needs({.size = {10, 10}, .type = byte, .reads = 2, .point_reads = 1, .writes = 3},
               2 * 96 + 64, 3 * 64);
}

TEST(StencilFormulas, SavedBytesAndSpeedUpDiffer) {
  const Stencil stencil = laplacian(512, 512, 512);
  const double needed = needed_read_bytes(stencil) + needed_write_bytes(stencil);
  EXPECT_NEAR(needed / 2.64172e6, 808.148, 5e-4);
  const TrafficGap gap{needed, 2.014e9 + 1.064e9};
  EXPECT_NEAR(gap.reduction_pct(), 30.6, 0.05);
  EXPECT_NEAR(gap.speedup(), 1.44, 0.005);
  for (const auto& [fetch, speedup] :
       {std::pair{1.347e9, 1.277}, {1.080e9, 1.436}, {1.820e9, 1.067}}) {
    EXPECT_NEAR((TrafficGap{fetch + 1.064e9, gap.moved_bytes}.speedup()), speedup, 5e-4);
  }
  const auto at_peak = predict(stencil, machine_named("mi250x", {.bytes_per_s = 1638.4e9}));
  EXPECT_NEAR(*at_peak.time_ns, 1.303e6, 500);
}

TEST(StencilFormulas, LayerConditions) {
  const auto expect = [](const Stencil& stencil,
                         const std::vector<std::array<double, 2>>& expected) {
    const auto conditions = layer_conditions(stencil);
    ASSERT_EQ(conditions.size(), expected.size());
    for (std::size_t axis = 0; axis < expected.size(); ++axis) {
      EXPECT_EQ(conditions[axis].need_bytes, expected[axis][0]) << axis;
      EXPECT_EQ(conditions[axis].loads, expected[axis][1]) << axis;
    }
  };
  expect(laplacian(512, 512, 512), {{56, 5}, {8 * (5 * 512 - 3), 3}, {6287360, 1}});
  expect(laplacian(512, 512, 512, 1), {{64, 5}, {8 * (6 * 512 - 4), 3}, {8380416, 1}});
  expect(laplacian(1024, 1024, 64), {{56, 5}, {40936, 3}, {25157632, 1}});
  // Offsets 0, +-1, +-2, +-100, +-200: the rows' gaps add up to 400, and two streams take 100 each.
  const DataType byte = data_type("int8");
  expect({{100, 50}, byte, StencilShape::star, 2}, {{10, 5}, {600, 1}});
  // Three runs of three, 98 apart.
  expect({{100, 50}, byte, StencilShape::box}, {{10, 3}, {202 + 2 * 98, 1}});
}

TEST(StencilFormulas, TheCliff) {
  const CachePrediction bypassed = through(laplacian(512, 512, 512), 8 * mib);
  EXPECT_EQ(bypassed.read_bytes, 1073692800);
  EXPECT_FALSE(bypassed.marginal);
  EXPECT_EQ(bypassed.cliff_extent, 591);  // 8 (3 n^2 - n) passes 8 MiB at 592

  const CachePrediction cached = through(laplacian(512, 512, 512, 1), 8 * mib);
  EXPECT_EQ(cached.loads, 1);
  EXPECT_TRUE(cached.marginal);
  EXPECT_GT(cached.most_read_bytes, 2.014e9);  // published, for the plainest kernel

  EXPECT_EQ(layer_conditions(laplacian(512, 256, 256)).back().need_bytes, 3141632);
  EXPECT_EQ(through(laplacian(512, 256, 256), 4 * mib).loads, 1);
  EXPECT_EQ(through(laplacian(512, 512, 256), 4 * mib).loads, 3);

  const auto large =
      predict(laplacian(1024, 1024, 1024), machine_named("mi250x", {.bytes_per_s = 1165.1e9}));
  EXPECT_NEAR(*large.fetch_efficiency_pct, 33.3, 0.05);
  EXPECT_NEAR(*large.effective_bytes_per_s / 1e9, 581.7, 0.05);
  EXPECT_EQ(large.caches.back().least_split, 4);
}

TEST(StencilFormulas, SplittingCostsOnlyTheHalos) {
  Stencil stencil = laplacian(1024, 1024, 1024);
  stencil.split = 3;
  EXPECT_EQ(layer_conditions(stencil).back().need_bytes, 8396800);
  stencil.split = 4;
  EXPECT_EQ(layer_conditions(stencil).back().need_bytes, 6283264);
  EXPECT_EQ(through(stencil, 8 * mib).loads, 1);
  EXPECT_DOUBLE_EQ(through(stencil, 8 * mib).read_bytes, 8589836416.0 * 1030 / 1024);
}

TEST(StencilFormulas, FollowsThePublishedRamp) {
  const std::array<std::array<int, 3>, 5> published{
      {{512, 512, 1000}, {768, 512, 930}, {768, 768, 504}, {1024, 768, 354}, {1024, 1024, 330}}};
  for (const auto& [nx, ny, per_mille] : published) {
    const auto prediction = predict(laplacian(nx, ny, 512), machine_named("mi250x"));
    EXPECT_NEAR(*prediction.fetch_efficiency_pct * 10 / per_mille, 1, 0.05) << nx << ' ' << ny;
  }
}

Gemm half_gemm(std::int64_t n) {
  const DataType half = data_type("f16");
  return {32, n, 8192, half, half, half};
}

TEST(GemmFormulas, RedundantData) {
  for (const auto& [n, pct] : {std::pair{32, 50.0}, {64, 66.7}, {128, 80.0}, {256, 88.9}}) {
    EXPECT_NEAR(100 * traffic_of(half_gemm(65536), {32, n, 64}).tcp_efficiency(), pct, 0.05);
  }
  const TileTraffic wide = traffic_of(half_gemm(65536), {32, 256, 64});
  EXPECT_EQ(wide.workgroups, 256);
  EXPECT_EQ(wide.unique_bytes, 1078460416);
  EXPECT_EQ(wide.loaded_bytes, 1212153856);
  EXPECT_NEAR(wide.reuse_efficiency(), 0.88971, 5e-6);
  EXPECT_NEAR(8100 * wide.reuse_efficiency(), 7206.6, 0.05);

  const TileTraffic narrow = traffic_of(half_gemm(8192), {32, 32, 128});
  EXPECT_EQ(narrow.workgroups, 256);
  EXPECT_EQ(narrow.unique_bytes, 135266304);
  EXPECT_EQ(narrow.loaded_bytes, 268959744);
  EXPECT_NEAR(narrow.reuse_efficiency(), 0.50292, 5e-6);

  const TileTraffic reused =
      traffic_of(half_gemm(65536), {.m = 32, .n = 64, .k = 64, .a_reuse = 4});
  EXPECT_NEAR(reused.tcp_efficiency(), 0.889, 5e-4);
  EXPECT_EQ(reused.workgroups, 256);
  const TileTraffic split = traffic_of(half_gemm(8192), {.m = 32, .n = 256, .k = 64, .split_k = 8});
  EXPECT_EQ(split.workgroups, 256);
  EXPECT_EQ(split.partial_sum_bytes, 2 * 8 * 32 * 8192 * 4);
}

TEST(GemmFormulas, BytesInFlight) {
  struct Case {
    Pipeline pipeline;  // in cycles
    Limit limit;
    double depth, bytes, gigabytes_per_s, cycles;
  };
  constexpr double l1 = 32768;
  for (const Case& each :
       {Case{{1000, 250, 2, 8192, 1, l1}, Limit::buffer, 1.6, 13107.2, 2013.3, 82000},
        {{1000, 500, 4, 8192, 1, l1}, Limit::issue, 2, 16384, 2516.6, 66000},
        {{1000, 250, 2, 8192, 2, l1}, Limit::buffer, 1.3333, 21845.3, 3355.4, 98000},
        {{1000, 100, 4, 16384, 1, l1}, Limit::l1, 2, 32768, 5033.2, 66000}}) {
    const InFlight flight = in_flight(each.pipeline);
    EXPECT_EQ(flight.limit, each.limit);
    EXPECT_NEAR(flight.depth, each.depth, 5e-5);
    EXPECT_NEAR(flight.bytes, each.bytes, 0.05);
    EXPECT_NEAR(flight.bytes / 1000 * 64 * 2.4, each.gigabytes_per_s, 0.05);
    EXPECT_NEAR(2 * 1000 + 128 * flight.iteration_time, each.cycles, 1e-6);
  }
  EXPECT_NEAR(in_flight({1000, 100, 4, 16384, 1, l1}).buffer_depth, 3.6364, 5e-5);
}

TEST(GemmFormulas, ATileLargerThanL1StillFlows) {
  const InFlight flight = in_flight({1500, 250, 2, 36864, 1, 32768});
  EXPECT_NEAR(flight.depth, 0.889, 5e-4);
  const double raw = flight.bytes / 1500 * 32 * 2.4;
  EXPECT_NEAR(raw, 1677.7, 0.05);
  EXPECT_NEAR(raw * traffic_of(half_gemm(8192), {32, 256, 64}).reuse_efficiency(), 1497.8, 0.05);
  EXPECT_NEAR(raw * 8, 13421.8, 0.05);

  // That is beyond the peak, so the latency must stretch.
  const Machine machine = machine_named("mi355x", {.bytes_per_s = 8100e9, .latency_ns = 625});
  const TilePrediction full = GemmModel(half_gemm(65536), machine).predict({32, 256, 64});
  EXPECT_GT(full.latency_ns, 900);
  EXPECT_LT(full.bytes_per_s, 8100e9);
}

TEST(GemmFormulas, MatrixEfficiencyOfATile) {
  const std::array<std::array<double, 3>, 5> tiles{
      {{256, 256, 100}, {256, 128, 94}, {128, 128, 70}, {256, 64, 56}, {128, 64, 47}}};
  for (const auto& [m, n, pct] : tiles) {
    const double cycles = 16 * m * n * 64 / (16 * 16 * 32 * 4);
    EXPECT_NEAR(100 * matrix_efficiency({1000, cycles, 2, (m + n) * 64 * 2}, 44 * 1024), pct, 0.5);
  }
}

TEST(GemmFormulas, FollowsThePublishedScaling) {
  const Machine machine = machine_named("mi355x");
  std::int64_t workgroups = 0;
  for (const double published : {1529, 2864, 4067, 4580, 4828, 5628, 6198, 6442}) {
    workgroups += 32;
    const auto tile = GemmModel(half_gemm(256 * workgroups), machine).predict({32, 256, 64});
    const bool at_an_end = workgroups == 32 || workgroups == 256;
    EXPECT_NEAR(tile.bytes_per_s / 1e9 / published, 1, at_an_end ? 0.05 : 0.25) << workgroups;
  }
}

TEST(Machine, InterpolatesAMeasuredCurveByTheBytesInFlight) {
  devices::Ceilings ceilings;
  ceilings.levels.push_back({Level::hbm, {1000e9}});
  ceilings.latency_curves.push_back({1, {{{100e9}, {400}}, {{800e9}, {600}}, {{790e9}, {2000}}}});
  const Machine machine({}, ceilings);
  EXPECT_DOUBLE_EQ(machine.latency_ns_with(0), 400);
  EXPECT_DOUBLE_EQ(machine.latency_ns_with((40e3 + 480e3) / 2), 500);
  EXPECT_DOUBLE_EQ(machine.latency_ns_with(2 * 790 * 2000), 4000);
}

}  // namespace
}  // namespace memroof::model
