#include "devices/ceilings.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "devices/ceilings_file.hpp"
#include "harness/files.hpp"
#include "harness/user_error.hpp"
#include "support/error.hpp"

namespace memroof::devices::ceilings_test {
namespace {

using testing::HasSubstr;

Figure exactly(double value) { return {value, value, value}; }

Ceilings sample() {
  Ceilings ceilings{.source = "memroof bench", .device_name = "Test", .device_uuid = "GPU-AB-12"};
  ceilings.levels = {{Level::hbm, {4e12, 3.9e12, 4.1e12, 9, 2e9, 3e9}},
                     {Level::l2, exactly(8e12), 2e7}};
  // Reads take 2 us plus 1 us for each 4 MB; copies run at 2e12 whatever their size.
  ceilings.hbm_mixes = {{"read", 1, {{8e6, exactly(2e12)}, {792e6, exactly(3.96e12)}}, 1.0},
                        {"copy", 0.5, {{1e9, exactly(2e12)}}}};
  ceilings.compute = {{"fp16", Pipe::vector, exactly(1e14)}, {"fp16", Pipe::matrix, exactly(8e14)}};
  ceilings.unknown = {{"compute.fp8", "no library"}};
  return ceilings;
}

std::string error_of(std::string_view text) {
  return harness::user_error_of([&] { ceilings_from_json(text, "c.json"); });
}

TEST(Ceilings, LooksUpLevelsAndPipes) {
  EXPECT_EQ(level_ceiling(sample(), Level::l2), 8e12);
  EXPECT_EQ(level_ceiling(sample(), Level::lds), std::nullopt);
  EXPECT_EQ(compute_ceiling(sample(), "fp16", Pipe::matrix), 8e14);
  EXPECT_EQ(compute_ceiling(sample(), "fp64", Pipe::vector), std::nullopt);
}

TEST(Ceilings, InterpolatesTimeBetweenSizesAndHoldsTheRateBeyond) {
  EXPECT_NEAR(*hbm_ceiling(sample(), 1, 40e6), 40e6 / 12e-6, 1e3);
  EXPECT_EQ(hbm_ceiling(sample(), 1, 0), 2e12);
  EXPECT_EQ(hbm_ceiling(sample(), 1, 1e12), 3.96e12);
}

TEST(Ceilings, AddsTheTimesOfNeighbouringMixes) {
  EXPECT_NEAR(*hbm_ceiling(sample(), 0.75, 1e12), 1 / (0.5 / 2e12 + 0.5 / 3.96e12), 1e3);
  EXPECT_EQ(hbm_ceiling(sample(), 0, 1e12), 2e12);
}

TEST(Ceilings, FallsBackOnTheLevelWithoutMixes) {
  Ceilings partial = sample();
  partial.hbm_mixes.clear();
  EXPECT_EQ(hbm_ceiling(partial, 0.5, 1e6), 4e12);
  EXPECT_EQ(hbm_ceiling({}, 0.5, 1e6), std::nullopt);
}

TEST(CeilingsFile, KeepsEveryPart) {
  Ceilings ceilings = sample();
  ceilings.working_sets = {{4096, exactly(3e13)}};
  ceilings.latencies = {{Level::last_level, exactly(150)}};
  ceilings.latency_by_working_set = {{4096, exactly(17)}};
  ceilings.latency_curves = {{0, {{exactly(1e12), exactly(400)}}}};
  ceilings.transfers = {{"h2d", "pinned", {{1e6, exactly(5e10)}}}};
  EXPECT_TRUE(ceilings_from_json(ceilings_to_json(ceilings), "c.json") == ceilings);
}

TEST(CeilingsFile, NamesWhatIsWrong) {
  const std::string head = R"({"format": "memroof-ceilings", "version": 1, )";
  EXPECT_EQ(error_of("\xEF\xBB\xBF" + head + R"("added later": [1]})"), harness::no_error);
  EXPECT_THAT(error_of("{\n\n oops"), HasSubstr("line 3"));
  EXPECT_THAT(error_of(R"({"schema": 1})"), HasSubstr("not a ceilings file"));
  EXPECT_THAT(error_of(std::string(100'000, '[')), HasSubstr("not a ceilings file"));
  EXPECT_THAT(error_of(R"({"format": "memroof-ceilings", "version": 2})"),
              HasSubstr("format 2 is newer than this memroof's 1"));
  EXPECT_THAT(error_of(head + R"("levels": [{"level": "l9"}]})"),
              HasSubstr("levels[0].level must be hbm,"));
  EXPECT_THAT(error_of(head + R"("levels": [{"level": "l2", "bytes_per_s": {"value": 0}}]})"),
              HasSubstr("levels[0].bytes_per_s.value must be a positive number"));
  EXPECT_THAT(error_of(head + R"("hbm_mixes": [{"read_share": 1}]})"),
              HasSubstr("hbm_mixes[0].by_size must be a list of at least one size"));
}

TEST(CeilingsFile, RefusesAMissingFileAndAFolder) {
  const harness::TempFolder folder;
  EXPECT_THROW(load_ceilings(folder / "absent.json"), support::UserError);
  EXPECT_THROW(load_ceilings(folder.path()), support::UserError);
}

TEST(CeilingsCache, GathersTheRunsOfOneDevice) {
  const harness::TempFolder folder;
  setenv("XDG_CACHE_HOME", folder.path().c_str(), 1);
  EXPECT_FALSE(cached_ceilings("ab12"));
  folder.write("memroof/ceilings/ab12.json", "damaged");
  EXPECT_THROW(cached_ceilings("ab12"), support::UserError);

  EXPECT_EQ(cache_ceilings(sample()), folder / "memroof/ceilings/ab12.json");
  Ceilings latency{.device_uuid = "ab-12", .latencies = {{Level::l1, exactly(17)}}};
  cache_ceilings(latency);
  const Ceilings both = cached_ceilings("GPU-ab12").value();
  EXPECT_TRUE(both.levels == sample().levels);
  EXPECT_TRUE(both.latencies == latency.latencies);
  EXPECT_EQ(both.unknown, sample().unknown);
  EXPECT_FALSE(cache_ceilings({}));
  unsetenv("XDG_CACHE_HOME");
}

}  // namespace
}  // namespace memroof::devices::ceilings_test
