#include <gmock/gmock.h>

#include <sstream>

#include "analysis/made_profile.hpp"
#include "report/report.hpp"
#include "report/terminal/layout.hpp"
#include "support/text.hpp"

namespace memroof::report {

namespace made = analysis::made;
using made::mb;
using made::us;
using made::operator+;  // NOLINT(misc-unused-using-decls): found only through this
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string text_of(const analysis::Result& result, const TextOptions& options = {}) {
  std::ostringstream out;
  write_text(out, result, options);
  return out.str();
}

TEST(TextReport, LeadsWithTheMainLoopAndItsBudget) {
  made::Run run;
  run.launch("setup", 0, 100 * us);
  run.count(made::streaming(0, 0));
  for (int step = 0; step < 10; ++step) {
    auto& launch = run.launch("work", (9000 + step * 100) * us, 100 * us);
    launch.graph = 1;
    launch.correlation = step + 1;
    run.count(made::streaming(280 * mb, 0));
  }
  EXPECT_THAT(
      text_of(run.analyse()),
      StartsWith("HBM bandwidth: 70% (2,800 of 4,000 GB/s) in the main loop\n"
                 "  Main loop (graph 1): 10 steps of 100 us, with 1 launch each\n"
                 "    memory-bound 100 us\n"
                 "    Work outside the loop, such as set-up, is left out: 100 us in 1 launch"));
}

TEST(TextReport, RanksKernelsBySavingAndSaysAgainstWhat) {
  made::Run run;
  run.launch("long_and_fast", 0, 1000 * us);
  run.count(made::streaming(3500 * mb, 0));
  run.launch("short_and_slow", 1000 * us, 500 * us);
  run.count(made::streaming(1000 * mb, 0));
  const std::string text = text_of(run.analyse());
  EXPECT_THAT(text, HasSubstr("long_and_fast"));
  EXPECT_LT(text.find("short_and_slow"), text.find("long_and_fast"));
  EXPECT_THAT(text, HasSubstr("90% of its peak"));
}

TEST(TextReport, ReadsAloneGiveALowerBound) {
  made::Run run;
  run.launch("read", 0, 100 * us);
  run.count({{"dram__bytes_read.sum", 200 * mb}});
  EXPECT_THAT(text_of(run.analyse()),
              StartsWith("HBM bandwidth: at least 2,000 GB/s (50% of peak)"));
  EXPECT_THAT(text_of(run.analyse()), HasSubstr(">50%"));
}

TEST(TextReport, CutsLongListsUnlessAskedForAll) {
  made::Run run;
  for (int i = 0; i < 30; ++i)
    run.launch("kernel_" + std::to_string(i), i * 1000 * us, (900 - i) * us);
  const auto result = run.analyse();
  EXPECT_THAT(text_of(result), StartsWith("HBM bandwidth: unknown"));
  EXPECT_THAT(text_of(result), HasSubstr("18 more kernels"));
  EXPECT_THAT(text_of(result), Not(HasSubstr("kernel_29")));
  EXPECT_THAT(text_of(result, {.all_rows = true}), HasSubstr("kernel_29"));
}

// Two devices and processes, long and hostile names, huge figures, and a share above 100%.
analysis::Result awkward_result() {
  made::Run run;
  const std::string name = "\x1b]0;title\x07" + std::string(400, 'n');
  run.tables().devices.push_back({.vendor = "nvidia", .name = name, .arch = "sm_90"});
  run.tables().processes.push_back({.pid = 4'000'000, .rank = 1023, .command = name});
  run.tables().notes.push_back({"note", name});
  for (const profile::Id part : {0, 1}) {
    auto& launch = run.launch(name, 0, 90'000'000 * us,
                              {{2'000'000'000, 65535, 65535}, {1024, 1, 1}, 200'000, 255});
    launch.device = part;
    launch.process = part;
    run.issue(launch, 0);
    run.count(made::streaming(3e14, 2e14) +
              made::Counters{{"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", 1e14}});
  }
  run.range(name, 0, 10 * us);
  run.issue(run.copy(Direction::h2d, 1ULL << 50, 0, us), 0);
  return run.analyse();
}

TEST(TextReport, FitsThePageAndKeepsNamesAsText) {
  const auto result = awkward_result();
  for (const bool terminal : {false, true}) {
    const std::string text = text_of(result, {.style = {terminal, terminal}, .detail = true});
    for (const auto line : support::split(text, '\n')) {
      EXPECT_LE(display_width(line), report_columns) << line;
    }
    EXPECT_THAT(text, Not(HasSubstr("\x1b]")));
    EXPECT_THAT(text, HasSubstr("* Above 100%"));
    EXPECT_EQ(text.find("\x1b[") != text.npos, terminal);
    EXPECT_EQ(std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; }), terminal);
  }
}

TEST(TextReport, DrawsTheRooflineOnlyForAKernelWithFlops) {
  const auto report_with = [](double fmas) {
    made::Run run;
    run.launch("stencil", 0, 1000 * us);
    run.count(made::traffic(3200 * mb, 0, 6400 * mb, 0) +
              made::Counters{{"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", fmas}});
    return text_of(run.analyse());
  };
  const std::string plotted = report_with(1e9);
  EXPECT_THAT(plotted, HasSubstr("FP64 vector 33.5 TFLOP/s"));
  ASSERT_THAT(plotted, HasSubstr("@HBM"));
  EXPECT_LT(plotted.find("L2", plotted.find('@') - 6), plotted.find("@HBM"));
  for (const auto& text : {plotted, report_with(0)}) {
    EXPECT_THAT(text, HasSubstr("Limiting roof: HBM, 1.25x above"));
  }
  EXPECT_THAT(report_with(0), Not(HasSubstr("FLOP/byte")));
}

TEST(TextReport, AbsurdCountersStillGiveAReport) {
  for (const double fmas : {1e-300, 1e300, 1.7e308}) {
    made::Run run;
    run.launch("absurd", 0, us);
    run.count(made::streaming(1e-300, mb) +
              made::Counters{{"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", fmas}});
    EXPECT_THAT(text_of(run.analyse()), HasSubstr("Roofline"));
  }
}

TEST(TextReport, AnEmptyProfileIsOneSentence) {
  EXPECT_EQ(text_of(analysis::Analysis(profile::Profile()).report()),
            "No kernel, copy or fill was traced.\n");
}

}  // namespace memroof::report
