// Every measurement checks its kernel's output against the host, and throws if it is wrong.

#include <set>

#include "bench/ceilings/measure.hpp"
#include "bench/ceilings/streams.hpp"
#include "bench/rigs.hpp"

namespace memroof::bench::test {
namespace {

using CeilingKernels = OnDevice;
constexpr std::size_t small_buffer_bytes = 1 << 20;

TEST_P(CeilingKernels, EveryMixIsRightAtAnOffset) {
  ceilings::Streams streams(rig(), small_buffer_bytes);
  const std::vector<StreamShape> shapes = streams.shapes();
  for (std::size_t i = 0; i < mixes.size(); ++i) {
    const StreamJob job = streams.job(mixes.at(i), shapes[i % shapes.size()], 256 << 10, 3);
    EXPECT_NO_THROW(streams.verify(job)) << job.mix.name;
  }
}

TEST_P(CeilingKernels, AStreamThatSkipsDataIsCaught) {
  ceilings::Streams streams(rig(), small_buffer_bytes);
  for (const std::size_t mix : {0, 6}) {
    StreamJob job = streams.job(mixes.at(mix), stream_shapes.front(), small_buffer_bytes);
    job.array_bytes -= stream_granule_bytes;
    EXPECT_THAT([&] { streams.verify(job); }, throws_saying("gave a wrong result"));
  }
}

TEST_P(CeilingKernels, ASmallBufferGivesNoHbmFigure) {
  devices::Ceilings found;
  ceilings::measure_hbm(rig(), small_buffer_bytes, found);
  EXPECT_TRUE(found.hbm_mixes.empty());
  EXPECT_THAT(found.unknown["hbm_mixes"], testing::HasSubstr("served from cache"));
}

TEST_P(CeilingKernels, ALargeBufferGivesEveryMixAndCurve) {
  // A buffer that is really larger than the caches would take a CPU minutes.
  const_cast<DeviceInfo&>(rig().info()).cache_bytes = small_buffer_bytes / 4;
  devices::Ceilings found;
  ceilings::measure_hbm(rig(), small_buffer_bytes, found);
  ceilings::measure_latency(rig(), small_buffer_bytes, found);

  ASSERT_EQ(found.hbm_mixes.size(), 7);
  EXPECT_DOUBLE_EQ(found.hbm_mixes[3].read_share, 2.0 / 3);
  EXPECT_EQ(found.hbm_mixes[3].by_size.back().bytes, 3 * 21 * stream_granule_bytes);
  EXPECT_EQ(level_ceiling(found, Level::hbm), hbm_ceiling(found, 1, 1e12));
  EXPECT_EQ(found.latencies.front().level, Level::hbm);
  EXPECT_EQ(found.latency_curves.empty(), found.unknown.contains("latency_curves"));
}

TEST_P(CeilingKernels, ALoadedChaseEndsAtTheRightNode) {
  Backend& device = rig().device();
  const ChaseJob job{rig().filled(96 * node_bytes, zeros),
                     rig().filled(sizeof(ChaseState), zeros),
                     1000,
                     false,
                     rig().filled(small_buffer_bytes, zeros),
                     1,
                     2};
  device.link_chain(job.chain);
  device.launch(job);
  std::uint32_t node = 0;
  for (int step = 0; step < 1000; ++step) node = next_node(node, 96);
  EXPECT_EQ(value_at(rig().fetch(job.state).data(), Element::i32, 0), node);
}

RUN_ON_BOTH_BACKENDS(CeilingKernels);

TEST(Chain, VisitsEveryNodeOnce) {
  for (const std::uint32_t nodes : {64U, 96U, 4096U, 6144U}) {
    std::set<std::uint32_t> visited;
    std::uint32_t node = 0;
    while (visited.insert(node).second) node = next_node(node, nodes);
    EXPECT_EQ(visited.size(), nodes);
    EXPECT_EQ(*visited.rbegin(), nodes - 1);
  }
}

TEST(KnownTraffic, SplitsTheBufferAmongAMixsArrays) {
  const auto kernels = ceilings::known_traffic(1 << 30);
  ASSERT_EQ(kernels.size(), 7);
  EXPECT_EQ(kernels[1].name, "hbm_7_to_1");
  EXPECT_EQ(kernels[1].read_bytes, 24.0 * (7 << 27));
  EXPECT_EQ(kernels[1].write_bytes, 24.0 * (1 << 27));
}

}  // namespace
}  // namespace memroof::bench::test
