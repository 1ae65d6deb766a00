#include "guest/footprint/loop_watch.hpp"

#include <gmock/gmock.h>

namespace memroof::guest::footprint {
namespace {

using testing::ElementsAre;

struct Watched {
  LoopWatch watch;
  std::vector<std::uint32_t> periods;

  void launch(std::initializer_list<const char*> kernels, int times = 1) {
    for (; times > 0; --times) {
      for (const char* kernel : kernels) {
        if (const std::uint32_t period = watch.take_new_loop()) periods.push_back(period);
        watch.notice(std::hash<std::string_view>()(kernel));
      }
    }
  }
};

TEST(LoopWatch, FindsALoopOnceWhereverItsStepIsTakenToStart) {
  Watched program;
  program.launch({"set up"});
  program.launch({"a", "b", "c"}, 1000);
  EXPECT_THAT(program.periods, ElementsAre(3));
  EXPECT_TRUE(program.watch.is_steady());
}

TEST(LoopWatch, FindsTheStepAroundALoopOfLayers) {
  Watched program;
  for (int step = 0; step < 4; ++step) {
    program.launch({"embed"});
    program.launch({"norm", "attend", "norm", "mix"}, 12);
    program.launch({"head"});
  }
  EXPECT_THAT(program.periods, ElementsAre(4, 1 + 4 * 12 + 1));
}

TEST(LoopWatch, NewWorkEndsASteadyState) {
  Watched program;
  program.launch({"a", "b"}, 100);
  program.launch({"c"});
  EXPECT_FALSE(program.watch.is_steady());
  program.launch({"a", "c"}, 100);
  EXPECT_THAT(program.periods, ElementsAre(2, 2));
}

}  // namespace
}  // namespace memroof::guest::footprint
