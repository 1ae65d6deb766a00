#include "record/sampling/sample_log.hpp"

#include <gtest/gtest.h>

#include "harness/files.hpp"
#include "spool/reader.hpp"

namespace memroof::record {
namespace {

using Row = std::array<double, 3>;  // start, end, count

class SampleLogTest : public testing::Test {
 protected:
  // Samples of 20 us from `start_ns` on.
  void add(std::int64_t start_ns, int samples, double bytes) {
    for (int i = 0; i < samples; ++i, start_ns += 20'000) {
      log.add(start_ns, start_ns + 20'000, std::array{bytes});
    }
  }

  std::vector<Row> on_disk() {
    std::vector<Row> rows;
    spool::Reader reader(folder / "samples-0.spool");
    while (const auto entry = reader.next()) {
      if (entry->type != spool::Type::sample) continue;
      const auto sample = entry->head<spool::Sample>();
      std::vector<double> counts;
      spool::append_numbers(entry->tail<spool::Sample>(), counts);
      rows.push_back(
          {static_cast<double>(sample.start_ns), static_cast<double>(sample.end_ns), counts.at(0)});
    }
    return rows;
  }

  harness::TempFolder folder;
  SampleLog log{folder.path(), 0, {"dram__bytes_read.sum"}};
};

TEST_F(SampleLogTest, MergesIdleSamplesAndKeepsTheirBytes) {
  add(0, 1000, 32);
  add(20'000'000, 2, 8e7);
  log.finish();
  const std::vector<Row> expected{{0, 20e6, 32'000}, {20e6, 20.02e6, 8e7}, {20.02e6, 20.04e6, 8e7}};
  EXPECT_EQ(on_disk(), expected);
}

TEST_F(SampleLogTest, DoesNotMergeAcrossAGap) {
  add(0, 5, 0);
  add(120'000, 5, 0);
  log.finish();
  const std::vector<Row> expected{{0, 100e3, 0}, {120e3, 220e3, 0}};
  EXPECT_EQ(on_disk(), expected);
}

TEST_F(SampleLogTest, AnIdleMinuteIsSmallAndOnDiskBeforeTheEnd) {
  add(0, 3'000'000, 0);
  log.flush();
  EXPECT_GT(on_disk().back()[1], 59e9);
  EXPECT_LT(std::filesystem::file_size(folder / "samples-0.spool"), 10'000);
}

}  // namespace
}  // namespace memroof::record
