#include "import/formats/spool/opencl_clock.hpp"

#include <gtest/gtest.h>

#include "import/timeline/limits.hpp"

namespace memroof::import::spools {

// The device's clock starts at 0 and runs 20 ppm slow. Most calls take 8 us, and stamp their
// command after 2 us. The first compiles for 0.3 s before that, and every tenth blocks for 1 ms
// after.
TEST(OpenclClock, FollowsDriftDespiteSlowAndBlockingCalls) {
  constexpr std::int64_t host_origin_ns = 1'800'000'000'000'000'000;
  const auto on_device = [](std::int64_t host_ns) { return host_ns - host_ns / 50'000; };
  const auto queued_at = [](std::int64_t number) { return 400'000'000 + number * 2'000'000; };
  std::vector<spool::OpenclCommand> commands;
  for (std::int64_t number = 0; number < 5000; ++number) {
    const std::int64_t queued_ns = queued_at(number);
    commands.push_back(
        {.call = {host_origin_ns + queued_ns - (number == 0 ? 300'000'000 : 2000),
                  host_origin_ns + queued_ns + (number % 10 == 9 ? 1'000'000 : 6000)},
         .queued_ns = on_device(queued_ns),
         .submitted_ns = on_device(queued_ns + 5000),
         .start_ns = on_device(queued_ns + 20'000),
         .end_ns = on_device(queued_ns + 20'000) + 500'000});
  }
  move_to_host_clock(commands);
  for (std::int64_t number = 0; const auto& command : commands) {
    const std::int64_t truth_ns = host_origin_ns + queued_at(number++) + 20'000;
    ASSERT_LT(std::abs(command.start_ns - truth_ns), 2000) << number;
    ASSERT_EQ(command.end_ns - command.start_ns, 500'000);
  }
}

TEST(OpenclClock, AnUnwrittenTimeSpoilsNoOtherCommand) {
  constexpr auto garbage = std::numeric_limits<std::int64_t>::min();
  std::vector<spool::OpenclCommand> commands{
      {.call = {5000, 5000}, .queued_ns = garbage, .start_ns = garbage, .end_ns = 400},
      {.call = {7000, 7000}, .queued_ns = 2000, .start_ns = 2100, .end_ns = 2400}};
  move_to_host_clock(commands);
  EXPECT_EQ(commands[0].start_ns, timeline::latest_ns);
  EXPECT_EQ(commands[1].start_ns, 7100);
  EXPECT_EQ(commands[1].end_ns, 7400);
}

}  // namespace memroof::import::spools
