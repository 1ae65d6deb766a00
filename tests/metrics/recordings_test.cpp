// Metrics of real recordings, against what the kernels' source says they must do.

#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "import/import.hpp"
#include "metrics/evaluator.hpp"
#include "metrics/identify.hpp"
#include "metrics/ids.hpp"
#include "metrics/shared_catalog.hpp"

namespace memroof::metrics::recordings_test {
namespace {

using test::catalog;

constexpr double mib = 1 << 20;

class Recording {
 public:
  explicit Recording(std::string_view name)
      : profile_(import::read(harness::corpus_path(name))),
        evaluator_(catalog(), identify(catalog(), profile_, 0), profile_) {}

  [[nodiscard]] Readings of(std::string_view kernel_part) const {
    return evaluator_.over(harness::launches_named(profile_, kernel_part));
  }

 private:
  profile::Profile profile_;
  Evaluator evaluator_;
};

TEST(Recordings, KnownTrafficOnHopper) {
  REQUIRE_CORPUS();
  const Recording known("h200/ncu-known-full-raw.csv");
  const Readings copy = known.of("copy_1g");
  for (const auto id :
       {id::l1_read_bytes, id::l1_write_bytes, id::l2_read_bytes, id::l2_write_bytes}) {
    EXPECT_EQ(copy.value(id), 1024 * mib) << id;
  }
  EXPECT_EQ(copy.value(id::lds_bytes), 0);
  EXPECT_EQ(copy.value(id::load_bytes_per_lane), 16);
  EXPECT_EQ(copy.value(id::load_used_pct), 100);
  EXPECT_THAT(copy.problems(), testing::IsEmpty());

  const Readings strided = known.of("read_strided");  // 8 bytes of every 128
  EXPECT_EQ(strided.value("load_sectors_per_request"), 32);
  EXPECT_EQ(strided.value(id::load_used_pct), 25);
  EXPECT_NEAR(*strided.value("hbm_per_l2_read"), 2, 0.01);
  EXPECT_NEAR(*known.of("reread_l2").value("hbm_per_l2_read"), 1.0 / 256, 1e-4);
  EXPECT_NEAR(*known.of("fma_fp64").value(id::vector_fp64_flops), 0x1p35, 0x1p35 * 1e-4);
}

TEST(Recordings, HitRateOfManyKernelsIsARatioOfSums) {
  REQUIRE_CORPUS();
  // From the sums of the raw columns.
  EXPECT_NEAR(*Recording("amd/mi325x-gemm-fp8").of("").value("l2_hit_pct"), 40.98850822, 1e-7);
}

TEST(Recordings, AmdCoalescingShowsInBytesPerLane) {
  REQUIRE_CORPUS();
  EXPECT_EQ(Recording("amd/mi300x-vcopy").of("").value(id::load_bytes_per_lane), sizeof(double));
  EXPECT_EQ(Recording("amd/mi300x-ubench-coalesced").of("").value(id::load_bytes_per_lane),
            sizeof(float));
  EXPECT_GT(Recording("amd/mi300x-ubench-uncoalesced").of("").value(id::load_bytes_per_lane), 16);
}

}  // namespace
}  // namespace memroof::metrics::recordings_test
