// Real H200 recordings of examples/decode.py and examples/known_traffic.cu. The right answers
// follow from those programs' sizes; Nsight Compute's counts agree with them to 0.1%.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>

#include "analysis/attribution/attribution.hpp"
#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "import/import.hpp"

namespace memroof::analysis::attribution::recordings {
namespace {

constexpr double mib = 1 << 20;
constexpr double bytes_per_step = 4'026'531'840;
const Limits h200{.peak_per_s = {4.814e12, 4.814e12}};

struct KnownKernel {
  const char* name;
  double read_bytes;  // per call
  double tolerance;
};

constexpr std::array decode_kernels{
    KnownKernel{"tst_256x8_64x6_4x1_v_bz_TNT", 2.0 * 24576 * 4096, 0.05},
    KnownKernel{"tst_128x8_64x12_4x1_v_bz_TNT", 2.0 * 12288 * 4096, 0.05},
    KnownKernel{"tst_128x8_64x12_4x1_v_bz_splitK", 2.0 * 4096 * 12288, 0.05},
    KnownKernel{"sdpa", 2.0 * 2 * 8 * 512 * 4096, 0.05},
    KnownKernel{"tst_64x8_64x16_2x1_v_bz_splitK", 2.0 * 4096 * 4096, 0.10},  // 11 us
};

// The Laplacians' reads depend on the cache, and are Nsight Compute's.
constexpr std::array long_kernels{
    KnownKernel{"copy_1g", 1024 * mib, 0.03}, KnownKernel{"read_1g", 1024 * mib, 0.03},
    KnownKernel{"laplacian_512", 1090.15e6, 0.03}, KnownKernel{"laplacian_wide", 3021.68e6, 0.03}};

profile::Profile read_recording(const std::string& name) {
  return import::read(harness::source_path("tests/fixtures/h200/" + name));
}

Estimate per_call(const profile::Profile& profile, const Attribution& attribution,
                  const std::string& name, std::size_t counter = 0) {
  const auto launches = harness::launches_named(profile, name);
  Estimate estimate = attribution.estimate({.launches = launches})[counter];
  estimate.total /= static_cast<double>(launches.size());
  estimate.error /= static_cast<double>(launches.size());
  return estimate;
}

void expect_measured(const profile::Profile& profile, const Attribution& attribution,
                     std::span<const KnownKernel> kernels) {
  for (const KnownKernel& kernel : kernels) {
    SCOPED_TRACE(kernel.name);
    const Estimate read = per_call(profile, attribution, kernel.name);
    EXPECT_EQ(read.unknown, "");
    EXPECT_NEAR(read.total, kernel.read_bytes, kernel.tolerance * kernel.read_bytes);
    EXPECT_NEAR(read.total, kernel.read_bytes, read.error);
    EXPECT_LT(read.error, 0.15 * kernel.read_bytes);
  }
}

double run_total(const profile::Profile& profile, const Attribution& attribution) {
  const auto launches =
      harness::launches_where(profile, [](const profile::Launch&) { return true; });
  return attribution.estimate({.launches = launches})[0].total;
}

TEST(AttributionRecordings, DecodingIsWithinItsBoundsWithOrWithoutThePeak) {
  for (const auto& [name, steps] : {std::pair("decode-graph-20us", 100),
                                    {"decode-graph-100us", 200},
                                    {"decode-graph-lost-samples", 100}}) {
    SCOPED_TRACE(name);
    const profile::Profile profile = read_recording(name);
    for (const Limits& limits : {h200, Limits{}}) {
      const Attribution attribution(profile, profile.sample_series[0], limits);
      expect_measured(profile, attribution, decode_kernels);
      EXPECT_NEAR(run_total(profile, attribution), steps * bytes_per_step,
                  0.01 * steps * bytes_per_step);
      const Estimate norm = per_call(profile, attribution, "layer_norm");  // reads 4 kB
      EXPECT_LT(norm.total, std::min(norm.error, 1e6));
      EXPECT_EQ(attribution.unattributed()[0].untraced, 0);
    }
  }
}

TEST(AttributionRecordings, LostSamplesAreFoundAndNoOthers) {
  const profile::Profile lossy = read_recording("decode-graph-lost-samples");
  const Gaps gaps = Attribution(lossy, lossy.sample_series[0], h200).gaps();
  EXPECT_EQ(gaps.count, 1);
  EXPECT_NEAR(gaps.time_ns, 23.1e6, 0.05e6);
  const profile::Profile whole = read_recording("decode-graph-20us");
  EXPECT_EQ(Attribution(whole, whole.sample_series[0], h200).gaps().count, 0);
}

TEST(AttributionRecordings, DecodingStaysWithinItsBoundsOnAClockThatIsOff) {
  const profile::Profile profile = read_recording("decode-graph-20us");
  for (const std::int64_t error_ns : {-19'000, 7'000, 36'000}) {
    SCOPED_TRACE(error_ns);
    const profile::SampleSeries& right = profile.sample_series[0];
    profile::SampleSeries series{.counters = right.counters};
    for (std::size_t at = 0; at < right.size(); ++at)
      series.append(right.start_ns[at] + error_ns, right.end_ns[at] + error_ns, right.counts(at));
    expect_measured(profile, Attribution(profile, series, h200), decode_kernels);
  }
}

TEST(AttributionRecordings, LongKernelsAndCopiesAreWithinTheirBounds) {
  const profile::Profile profile = read_recording("known-hbm-20us");
  const Attribution attribution(profile, profile.sample_series[0], h200);
  expect_measured(profile, attribution, long_kernels);
  EXPECT_NEAR(per_call(profile, attribution, "fill_1g").total, 0, 10e6);
  // It asks for 2 GiB, but HBM need give each of its 8 MiB once at most: L2 may hold them already.
  EXPECT_GT(per_call(profile, attribution, "reread_l2").total, 0);
  EXPECT_LT(per_call(profile, attribution, "reread_l2").total, 8 * mib);
  EXPECT_NEAR(per_call(profile, attribution, "fma_fp64").total, 128 * mib, 10e6);
  EXPECT_NEAR(per_call(profile, attribution, "fill_1g", 1).total, 1024 * mib, 0.03 * 1024 * mib);
  EXPECT_EQ(per_call(profile, attribution, "copy_1g").method, Method::sampled);

  const auto on_device =
      std::ranges::find(profile.transfers, Direction::d2d, &profile::Transfer::direction);
  const auto id = static_cast<profile::Id>(on_device - profile.transfers.begin());
  EXPECT_NEAR(attribution.estimate({.transfers = {&id, 1}})[0].total, 1024 * mib,
              0.01 * 1024 * mib);
}

TEST(AttributionRecordings, CoarseSamplesOfSeveralLevelsAreSplitAlike) {
  const profile::Profile profile = read_recording("known-levels-200us");
  const profile::SampleSeries& series = profile.sample_series[0];
  const Attribution attribution(profile, series, h200);
  expect_measured(profile, attribution, long_kernels);

  const auto column = std::ranges::find(series.counters, "lts__t_sectors_srcunit_tex.sum");
  ASSERT_NE(column, series.counters.end());
  const Estimate sectors =
      per_call(profile, attribution, "reread_l2", column - series.counters.begin());
  EXPECT_NEAR(32 * sectors.total, 2048 * mib, 32 * sectors.error);
  EXPECT_LT(sectors.error, 0.1 * sectors.total);
}

TEST(AttributionRecordings, TimeSlicedProcessesGetTheirOwnBytes) {
  REQUIRE_CORPUS();
  const profile::Profile profile = import::read(harness::corpus_path("h200/decode-two-processes"));
  const Attribution attribution(profile, profile.sample_series[0], h200);
  for (const auto& [pid, steps] : {std::pair(1, 1501), {2, 751}}) {
    const auto launches =
        harness::launches_where(profile, [&, wanted = pid](const profile::Launch& launch) {
          return profile.processes[launch.process].pid == wanted;
        });
    EXPECT_NEAR(attribution.estimate({.launches = launches})[0].total, steps * bytes_per_step,
                0.01 * steps * bytes_per_step);
  }
  EXPECT_GT(attribution.preemption().launches, 0);
  expect_measured(profile, attribution, decode_kernels);
}

}  // namespace
}  // namespace memroof::analysis::attribution::recordings
