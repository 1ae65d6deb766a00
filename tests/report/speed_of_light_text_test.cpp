#include "report/text/speed_of_light_text.hpp"

#include <gmock/gmock.h>

#include "report/terminal/layout.hpp"
#include "report/text/memory_chart_text.hpp"
#include "support/text.hpp"

namespace memroof::report::speed_of_light_text_test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

void expect_fits(const std::string& text) {
  for (const auto line : support::split(text, '\n')) EXPECT_LE(display_width(line), 100) << line;
}

TEST(SpeedOfLightText, MarksTheTopClockCorrectionsAndExcess) {
  const std::string text = speed_of_light_text(
      {{.label = "L2 Cache BW",
        .unit = "GB/s",
        .value = 7000,
        .peak = 6963.2,
        .pct_of_peak = 100.53,
        .peak_assumes_top_clock = true,
        .correction = "Doubled.",
        .over_peak_cause = "Lookups."},
       {.label = "VALU FLOPs", .unknown = "no counter", .chip_cannot_count = true}});
  EXPECT_THAT(text,
              AllOf(ContainsRegex("L2 Cache BW +7,000 GB/s +6,963\\* +101% \\[1,2\\]"),
                    HasSubstr("* Assumes the top clock"), HasSubstr("[1] Above the peak: Lookups."),
                    HasSubstr("[2] Corrected: Doubled."),
                    HasSubstr("[3] This chip cannot count it: no counter.")));
}

TEST(SpeedOfLightText, FoldsManyUncollectedRowsAndKeepsUsersTextHarmless) {
  std::vector<analysis::SpeedOfLightRow> rows(
      5, {.label = "IPC", .unknown = "`run this` collects it", .missing_counters = {"SQ_INSTS"}});
  rows.push_back({.label = "\x1b[2J" + std::string(300, 'x'), .value = 1e300});
  const std::string text = speed_of_light_text(rows, {.graphics = true});
  EXPECT_THAT(text, AllOf(HasSubstr("Not collected: IPC, IPC"), HasSubstr("`run this`"),
                          Not(HasSubstr("\x1b"))));
  expect_fits(text);
}

TEST(MemoryChartText, DrawsEachPathWithinThePage) {
  const analysis::ChartFlow huge{999e15, 163e12};
  const analysis::MemoryChart chart{
      "304 CUs",
      {{.id = "lds",
        .label = "LDS",
        .from = "cores",
        .read = huge,
        .write = huge,
        .upper_bound = true},
       {.id = "l1", .label = "vL1D", .from = "cores", .total = huge, .hit_pct = 100},
       {.id = "scalar", .label = "sL1D", .from = "cores", .total = huge, .to_l2 = huge},
       {.id = "code", .label = "Instruction", .from = "cores", .total = huge, .hit_pct = 100},
       {.id = "unseen", .label = "Unseen", .from = "cores"},
       {.id = "l2", .label = "L2", .from = "l1", .hit_pct = 33.3},
       {.id = "hbm", .label = "HBM", .from = "l2", .read = {8.4e6, 574e9}, .upper_bound = true}},
      {"A note."}};
  EXPECT_THAT(memory_chart_text(chart),
              AllOf(HasSubstr("L2  hit 33%"), ContainsRegex("read +<= 8.40 MB +574 GB/s"),
                    HasSubstr("not counted"), HasSubstr("- A note."), Not(HasSubstr("Unseen"))));
  expect_fits(memory_chart_text(chart));
  expect_fits(memory_chart_text(chart, {.colour = true, .graphics = true}));
}

}  // namespace
}  // namespace memroof::report::speed_of_light_text_test
