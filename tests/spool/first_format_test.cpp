// The spools of a killed launcher are all that is left of its run, so they must outlive a release.

#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "import/import.hpp"

namespace memroof::spool::first_format_test {

using testing::ElementsAre;

// The fixture holds the made-up records of spool_seed() in tests/fuzz/inputs.cpp.
TEST(FirstSpoolFormat, StaysReadable) {
  const auto run =
      import::read(harness::source_path("tests/fixtures/spool-1"), {.keep_arguments = true});
  EXPECT_EQ(run.devices.at(0).name, "NVIDIA H200");
  EXPECT_EQ(run.devices.at(1).name, "Fiji");
  EXPECT_EQ(run.processes.at(0).command, "./app");

  std::vector<std::pair<std::string, std::int64_t>> launches;
  launches.reserve(run.launches.size());
  for (const auto& launch : run.launches)
    launches.emplace_back(run.kernels[launch.kernel].name, launch.duration_ns());
  EXPECT_THAT(launches, ElementsAre(testing::Pair("scale(float*, int)", 25'000),
                                    testing::Pair("scale(float*, int)", 100'000),
                                    testing::Pair("smooth", 8700)));
  EXPECT_EQ(run.transfers.at(0).bytes, 65'536);
  EXPECT_EQ(run.transfers.at(1).bytes, 4096);
  EXPECT_EQ(run.ranges.at(0).end_ns, 50'000);
  EXPECT_EQ(run.api_calls.size(), 3);
  EXPECT_THAT(run.counter_tables.at(0).values, ElementsAre(4e7, 1e7));
  ASSERT_EQ(run.sample_series.at(0).size(), 4);
  EXPECT_EQ(run.sample_series[0].end_ns.back(), 81'000);
  EXPECT_EQ(run.sample_series[0].at(3, 1), 1e7);
  EXPECT_EQ(run.losses.at(0).count, 2);
}

}  // namespace memroof::spool::first_format_test
