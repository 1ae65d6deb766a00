// Grids and products this small are compared with float64 on the host in every element.

#include "bench/ceilings/measure.hpp"
#include "bench/product_check.hpp"
#include "bench/reference/gemm.hpp"
#include "bench/reference/gemm_tiles.hpp"
#include "bench/reference/laplacian.hpp"
#include "bench/rigs.hpp"

namespace memroof::bench::test {
namespace {

using ReferenceKernels = OnDevice;
using reference::run_gemm;
using reference::run_laplacian;

TEST_P(ReferenceKernels, EveryRungIsRightOnAnOddGrid) {
  const auto result = run_laplacian(rig(), {{259, 37, 5}, Element::f64, 4, 3});
  ASSERT_EQ(result.rungs.size(), 7);
  EXPECT_EQ(result.subdomains, 3);
  for (const RungResult& rung : result.rungs) EXPECT_LT(rung.relative_error, 1e-15);
}

TEST_P(ReferenceKernels, TheBestRungIsRightOnVectors) {
  EXPECT_LT(run_laplacian(rig(), {{260, 21, 6}, Element::f32, 8, 2, {Rung::best}})
                .rungs[0]
                .relative_error,
            2e-7);
  EXPECT_LT(
      run_laplacian(rig(), {{130, 4, 7}, Element::f64, 8, 1, {Rung::best}}).rungs[0].relative_error,
      1e-15);
}

TEST_P(ReferenceKernels, TheSmallestGridReadsSevenPointsAndWritesOne) {
  const auto result = run_laplacian(rig(), {.grid = {3, 3, 3}, .rungs = {Rung::plain}});
  EXPECT_EQ(result.needed_read_bytes, 56);
  EXPECT_EQ(result.needed_write_bytes, 8);
  EXPECT_FALSE(result.rungs[0].pct_of_copy);
}

TEST_P(ReferenceKernels, TheGemmIsRightOnOddShapes) {
  for (const bool copy_engine : {true, false}) {
    const auto error = [&](GemmShape shape, Element type, GemmTile tile) {
      return run_gemm(rig(), {{shape}, type, tile, {.copy_engine = copy_engine}, false})
          .shapes[0]
          .kernel.relative_error;
    };
    EXPECT_LT(error({13, 72, 456}, Element::f16, {16, 64, 64, 2, 3}), 0x1p-11);
    EXPECT_LT(error({19, 40, 320}, Element::bf16, {8, 32, 128, 1, 1}), 0x1p-8);
  }
}

TEST_P(ReferenceKernels, AProductOfOtherWeightsIsCaught) {
  const Pattern activations = random_values(Element::f16, 1);
  const Pattern weights = random_values(Element::f16, 2);
  const GemmJob job{Element::f16,
                    {2, 8, 64},
                    rig().filled(256, activations),
                    rig().filled(1024, weights),
                    rig().filled(32, poison)};
  const auto check = [&](const Pattern& claimed) {
    return [&] { verify_product(rig(), job, activations, claimed, "the test"); };
  };
  EXPECT_THAT(check(weights), throws_saying("the test gave a wrong result"));
  rig().device().launch(job, {16, 64, 64, 2, 1}, rig().device().usable({}),
                        rig().filled(1024, zeros));
  EXPECT_NO_THROW(check(weights)());
  const Pattern others = random_values(Element::f16, 3);
  EXPECT_THAT(check(others), throws_saying("the test gave a wrong result"));
}

TEST_P(ReferenceKernels, WhatCannotRunIsRefusedWithARemedy) {
  const auto grid = [&](Grid size) { return [this, size] { run_laplacian(rig(), {size}); }; };
  EXPECT_THAT(grid({2, 9, 9}), throws_saying("at least 3 points"));
  EXPECT_THAT(grid({20000, 20000, 20000}), throws_saying("needs 128 TB of device memory"));
  EXPECT_THAT(grid({INT32_MAX, INT32_MAX, INT32_MAX}), throws_saying("choose a smaller size"));

  const auto gemm = [&](GemmShape shape, GemmTile tile = {}) {
    return [this, shape, tile] { run_gemm(rig(), {{shape}, Element::f16, tile}); };
  };
  EXPECT_THAT(gemm({65, 64, 64}), throws_saying("M must be from 1 to 64"));
  EXPECT_THAT(gemm({1, 64, 60}), throws_saying("multiples of 8"));
  EXPECT_THAT(gemm({1, 1 << 30, 1 << 30}), throws_saying("choose a smaller size"));
  EXPECT_THAT(gemm({1, 64, 64}, {8, 48, 64}), throws_saying("powers of two"));
  EXPECT_THAT(gemm({1, 64, 128}, {8, 64, 64, 2, 3}), throws_saying("smaller --split-k"));
  if (rig().info().is_gpu) {
    EXPECT_THAT(gemm({1, 64, 4096}, {64, 256, 1024}), throws_saying("KiB of shared memory"));
  }
}

RUN_ON_BOTH_BACKENDS(ReferenceKernels);

using CdnaKernels = OnDevice;

TEST_P(CdnaKernels, ThePublishedTileIsRight) {
  const auto results =
      run_gemm(rig(), {{{32, 520, 328}}, Element::f16, {32, 256, 64, 2, 2}, {}, false});
  EXPECT_LT(results.shapes[0].kernel.relative_error, 0x1p-11);
}

TEST_P(CdnaKernels, WavesMayShareTheRowsOfANarrowTile) {
  const auto results =
      run_gemm(rig(), {{{61, 40, 200}}, Element::bf16, {64, 32, 64, 3, 1}, {}, false});
  EXPECT_LT(results.shapes[0].kernel.relative_error, 0x1p-8);
}

// Each checks its sums against float64, and throws if they differ.
TEST_P(CdnaKernels, TheMatrixCeilingsAreRightInEveryType) {
  for (const MatrixInstruction& real : matrix_instructions) {
    if (real.arch != "gfx942") continue;
    const MatrixInstruction imitated{.type = real.type, .operand_bytes = real.operand_bytes};
    EXPECT_GT(ceilings::instruction_peak(rig(), imitated).value, 0) << real.builtin;
  }
}

TEST_P(CdnaKernels, DiesShareTheGridWithNoPointLeftOut) {
  const std::size_t bytes = std::size_t{8} * 260 * 70 * 4;
  const Memory input = rig().filled(bytes, random_values(Element::f64, 1));
  const auto swept = [&](Rung rung) {
    const Memory output = rig().filled(bytes, poison);
    rig().device().launch(LaplacianJob{rung, Element::f64, {260, 70, 4}, 4, 32, input, output, 8});
    return rig().fetch(output);
  };
  EXPECT_TRUE(swept(Rung::best) == swept(Rung::plain));
}

INSTANTIATE_TEST_SUITE_P(Opencl, CdnaKernels, testing::Values("opencl"));

TEST(GemmTileSearch, ACloserLookOverrulesALuckyGlance) {
  std::vector<GemmTile> tiles;
  for (int stages = 1; stages <= 16; ++stages) tiles.push_back({.stages = stages});
  const auto seconds = [](const GemmTile& tile, int samples) {
    return tile.stages == 12 && samples <= 3 ? 0.0 : 1.0 + std::abs(tile.stages - 5);
  };
  EXPECT_EQ(reference::fastest_tile(tiles, seconds).stages, 5);
}

// Too many builds for OpenCL on a CPU.
using GemmTiles = OnDevice;

void expect_right_product(Rig& rig, const GemmShape& shape, const GemmTile& tile) {
  const Pattern activations = random_values(Element::f16, 1);
  const Pattern weights = random_values(Element::f16, 2);
  const auto [m, n, k] = shape;
  for (const GemmOptions options : {GemmOptions{}, {.overlap = false}, {.copy_engine = false}}) {
    const GemmJob job{Element::f16, shape, rig.filled(2 * m * k, activations),
                      rig.filled(2 * n * k, weights), rig.filled(2 * m * n, poison)};
    const Memory scratch = rig.filled(4 * (max_split_k + 1) * m * n, zeros);
    rig.device().launch(job, tile, rig.device().usable(options), scratch);
    EXPECT_NO_THROW(verify_product(rig, job, activations, weights, "a tile"))
        << tile.m << ' ' << tile.n << ' ' << options.overlap << options.copy_engine;
  }
}

TEST_P(GemmTiles, EveryTileIsRightWithEitherLoader) {
  int turn = 0;
  for (const int tile_m : {8, 16, 32, 64}) {
    for (const int tile_n : {32, 64, 128, 256}) {
      ++turn;
      const int k = turn % 3 == 0 ? 1416 : 1408;  // with and without a partial chunk
      expect_right_product(rig(), {tile_m - 3, tile_n + 24, k},
                           {tile_m, tile_n, tile_n > 64 ? 64 : 128,
                            1 + turn % 5 % (tile_n > 128 ? 2 : 4), 1 + turn % 3, turn % 2});
    }
  }
}

TEST_P(GemmTiles, EveryTileWithSumsInRegistersIsRight) {
  for (const int tile_m : {8, 16, 32, 64}) {
    for (const int tile_n : {64, 128}) {
      for (const int split_k : {1, 2})
        expect_right_product(rig(), {61, 152, 1416}, {tile_m, tile_n, 128, 2, split_k});
    }
  }
}

TEST_P(GemmTiles, TheSearchCopesWithOddShapes) {
  for (const bool copy_engine : {true, false}) {
    const auto results = run_gemm(
        rig(),
        {{{1, 8, 8}, {63, 10008, 2056}}, Element::bf16, {}, {.copy_engine = copy_engine}, false});
    for (const GemmResult& result : results.shapes) EXPECT_LT(result.kernel.relative_error, 0x1p-8);
  }
}

INSTANTIATE_TEST_SUITE_P(GpuCuda, GemmTiles, testing::Values("cuda"));

}  // namespace
}  // namespace memroof::bench::test
