#include <gmock/gmock.h>

#include "analysis/made_profile.hpp"

namespace memroof::analysis::transfers_test {

using made::ids_of;
using made::us;
using profile::HostMemory;
using testing::Contains;
using testing::Not;

std::optional<double> saving_of(const Result& result, std::string_view id) {
  const auto found = std::ranges::find(result.findings, id, &Finding::id);
  return found == result.findings.end() ? std::nullopt : found->saving_ns;
}

TEST(TransferTimes, CallWaitDeviceAndOverlapStandApart) {
  made::Run run;
  run.launch("first", 0, 150 * us);
  run.launch("beside", 120 * us, 50 * us);
  run.launch("last", 400 * us, 100 * us);
  run.issue(run.copy(Direction::h2d, 4'000'000, 100 * us, 100 * us), 30 * us, 5 * us);
  run.copy(Direction::h2d, 4'000'000, 200 * us, 100 * us).correlation = 1;  // a second piece
  const Result result = run.analyse();
  const TransferResult& copies = result.transfers.at(0);
  EXPECT_EQ(copies.api_ns, 5 * us);
  EXPECT_EQ(copies.queue_ns, 70 * us);
  EXPECT_EQ(copies.device_ns, 200 * us);
  EXPECT_EQ(copies.overlap_ns, 70 * us);
  EXPECT_EQ(result.devices[0].idle_ns, 100 * us);
  EXPECT_EQ(result.devices[0].transfer_only_ns, 130 * us);
  EXPECT_EQ(saving_of(result, "copies-block-compute"), 130 * us);
  // A filter that leaves out the first kernel does not change what the copies ran beside.
  EXPECT_EQ(run.analyse({.from_ns = 50 * us}).transfers.at(0).overlap_ns, 70 * us);
}

TEST(TransferLinks, ACopyIsHeldAgainstTheLinkThatItCrosses) {
  made::Run run;
  run.issue(run.copy(Direction::h2d, 32'000'000, 0, 1000 * us), 0, 1500 * us);
  run.copy(Direction::h2d, std::nullopt, 2000 * us, 5000 * us);
  run.copy(Direction::d2d, 100'000'000, 8000 * us, 100 * us);

  const auto transfers = run.analyse().transfers;
  ASSERT_EQ(transfers.size(), 2);
  EXPECT_EQ(transfers[0].count, 2);
  EXPECT_EQ(transfers[0].unsized_count, 1);
  EXPECT_EQ(transfers[0].api_ns, 1500 * us);
  EXPECT_DOUBLE_EQ(*transfers[0].bytes_per_s, 32e9);
  EXPECT_NEAR(*transfers[0].pct_of_link, 50, 1);    // of PCIe 5 x16
  EXPECT_DOUBLE_EQ(*transfers[1].pct_of_link, 50);  // 1 TB/s read, and as much written
}

TEST(TransferLinks, AMeasuredCeilingReplacesTheDatasheet) {
  made::Run run;
  run.copy(Direction::h2d, 10'000'000, 0, 1000 * us).host_memory = HostMemory::pageable;
  EXPECT_EQ(run.analyse().transfers[0].link_source, "datasheet");
  const devices::Ceilings ceilings{
      .transfers = {{"h2d", "pageable", {{1e8, {12e9}}}},
                    {"h2d", "pinned", {{1e6, {20e9}}, {16e6, {40e9}}, {1e8, {50e9}}}}}};
  const Result result = run.analyse({}, ceilings);
  EXPECT_EQ(result.transfers[0].link_source, "measured");
  EXPECT_EQ(result.transfers[0].pct_of_link, 20);
  EXPECT_EQ(saving_of(result, "pageable-transfer"), 750 * us);  // 10 MB at 40 GB/s
}

TEST(TransferLinks, AMapFasterThanAnyLinkMovedNothing) {
  made::Run run;
  run.copy(Direction::d2h, 500'000'000, 0, 20'000 * us).kind = profile::TransferKind::map;
  run.copy(Direction::d2h, 500'000'000, 30'000 * us, 20 * us).kind = profile::TransferKind::map;
  const auto maps = run.analyse().transfers;
  ASSERT_EQ(maps.size(), 2);
  EXPECT_EQ(maps[0].bytes_per_s, 25e9);
  EXPECT_TRUE(maps[1].moves_nothing);
  EXPECT_EQ(maps[1].bytes_per_s, std::nullopt);
}

TEST(TransferFindings, SmallCopiesCountOnlyWhenMany) {
  made::Run run;
  const auto add_copy = [&](int number) {
    run.copy(Direction::d2h, 64, number * 10 * us, 2 * us).host_memory = HostMemory::pageable;
  };
  for (int number = 0; number < 99; ++number) add_copy(number);
  EXPECT_THAT(ids_of(run.analyse().findings), testing::IsEmpty());
  add_copy(99);
  const Result result = run.analyse();
  EXPECT_THAT(ids_of(result.findings), testing::ElementsAre("many-small-copies"));
  EXPECT_EQ(saving_of(result, "many-small-copies"), 100 * (2 * us - 1));
}

TEST(TransferFindings, HiddenCopiesAndTheFirstUploadBlockNothing) {
  made::Run run;
  run.copy(Direction::h2d, 50'000'000, 0, 1000 * us);
  run.launch("first", 1000 * us, 1000 * us);
  run.copy(Direction::h2d, 40'000'000, 1100 * us, 800 * us);
  run.launch("second", 2000 * us, 1000 * us);
  EXPECT_THAT(ids_of(run.analyse().findings), Not(Contains("copies-block-compute")));
}

}  // namespace memroof::analysis::transfers_test
