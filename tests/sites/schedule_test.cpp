#include "guest/sites/schedule.hpp"

#include <gtest/gtest.h>

namespace memroof::guest::sites {
namespace {

constexpr std::int64_t ms = 1'000'000;

// A program whose calls take no time, and whose records come at once.
struct Program {
  // Launches kernels `first` to `first + length - 1` so many times. Returns how many were observed.
  std::size_t loop(std::size_t first, std::size_t length, std::size_t steps) {
    std::size_t observed = 0;
    for (std::size_t at = 0; at < length * steps; ++at) {
      const std::size_t kernel = first + at % length;
      const std::uint32_t spell = schedule.learning() ? schedule.spell() : 0;
      observed += spell != 0 ? 1 : 0;
      spent_ns += spell != 0 ? cost_ns : 0;
      schedule.observe(kernel, now_ns, spent_ns);
      schedule.notice(7, ++calls, kernel, spell);
    }
    return observed;
  }
  void wait(std::int64_t time_ns) { schedule.tick(now_ns += time_ns, spent_ns); }

  Schedule schedule;
  std::uint64_t calls = 0;
  std::int64_t now_ns = 0;
  std::int64_t spent_ns = 0;
  std::int64_t cost_ns = 0;
};

TEST(Schedule, ASpellEndsOnceAWholeStepHasRepeated) {
  EXPECT_EQ(Program().loop(1, 400, 50), 2 * 400);
  EXPECT_EQ(Program().loop(1, 3, 500), 3 + 64);
}

TEST(Schedule, NewWorkStartsASpellAndKnownWorkOnlyNowAndThen) {
  Program program;
  program.loop(1, 400, 5);
  program.wait(10 * ms);
  EXPECT_FALSE(program.schedule.learning());
  program.loop(1000, 300, 1);
  program.wait(10 * ms);
  EXPECT_EQ(program.loop(1000, 300, 5), 2 * 300);

  int spells = 0;
  for (int second = 0; second < 3600; ++second) {
    program.wait(1000 * ms);
    spells += program.loop(1000, 300, 3) > 0 ? 1 : 0;
  }
  EXPECT_EQ(spells, 5 + 5);  // after 1, 4, 16, 64 and 256 s, and then every ten minutes
}

TEST(Schedule, TheRecordsOfTwoThreadsInAnyOrderAreNoNewWork) {
  Program program;
  program.loop(1, 400, 5);
  for (const std::uint64_t call : {2301, 2302, 2001, 2002, 2303})
    program.schedule.notice(7, call, call % 400, 0);
  program.wait(10 * ms);
  EXPECT_FALSE(program.schedule.learning());
}

TEST(Schedule, WorkThatNeverRepeatsTakesOnlyItsAllowance) {
  Program program;
  program.cost_ns = ms / 10;
  for (std::size_t second = 0; second < 100; ++second) {
    program.loop(1 + 5000 * second, 5000, 1);
    program.wait(1000 * ms);
  }
  EXPECT_LE(program.spent_ns, 2000 * ms + program.now_ns / 200);
}

TEST(Schedule, ACaptureIsObservedWhole) {
  Program program;
  program.loop(1, 3, 100);
  program.schedule.begin_capture();
  EXPECT_EQ(program.loop(1, 3, 100), 300);
  program.schedule.end_capture();
  EXPECT_FALSE(program.schedule.learning());
}

}  // namespace
}  // namespace memroof::guest::sites
