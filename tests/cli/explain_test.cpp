#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"
#include "support/text.hpp"

namespace memroof::explain_test {
namespace {

using harness::run_memroof;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Explain, GivesTheFormulaCaveatAndPeakOfOneDevice) {
  const auto outcome = run_memroof({"explain", "hbm_bytes", "--device", "mi300x"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("share one bus"), HasSubstr("128 * TCC_BUBBLE_sum"),
                                 HasSubstr("Infinity Cache"), HasSubstr("5324.8 GB/s; datasheet"),
                                 Not(HasSubstr("dram__"))));
}

TEST(Explain, CoversEveryChipWithoutADeviceAndFitsThePage) {
  const auto outcome = run_memroof({"explain", "flops"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("On gfx950"), HasSubstr("On sm_90"),
                                 HasSubstr("gfx908 does not count operations by type")));
  for (const auto line : support::split(outcome.out, '\n')) EXPECT_LE(line.size(), 100) << line;
}

TEST(Explain, FailsIfItsOutputCannotBeWritten) {
  const auto outcome = harness::run(
      {"sh", "-c", R"("$0" explain > /dev/full)", harness::memroof_program().string()});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write to standard output"));
}

TEST(Explain, TakesALabelInAnyCaseAndAnArchitecture) {
  const auto outcome = run_memroof({"explain", "l2", "cache", "bw", "--device", "GFX90A"});
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("l2_lookup_rate"), HasSubstr("Corrected:")));
}

TEST(Explain, ListsTheMetricsWithNoArgument) {
  EXPECT_THAT(run_memroof({"explain"}).out,
              AllOf(HasSubstr("active_cus"), HasSubstr("sm_busy_pct")));
  EXPECT_THAT(run_memroof({"explain", "--device", "h200"}).out, Not(HasSubstr("active_cus")));
}

TEST(Explain, SaysWhenAMetricBelongsToOtherChips) {
  EXPECT_THAT(run_memroof({"explain", "active_cus", "--device", "h200"}).out,
              AllOf(HasSubstr("not defined on sm_90"), HasSubstr("SQ_BUSY_CU_CYCLES")));
}

TEST(Explain, SuggestsNearNames) {
  harness::expect_refusal(run_memroof({"explain", "hbm_raed_bytes"}),
                          "Did you mean hbm_read_bytes?");
  EXPECT_THAT(run_memroof({"explain", "occupancy"}).err, HasSubstr("occupancy_pct"));
  EXPECT_THAT(run_memroof({"explain", "TCC_HIT"}).err, HasSubstr("l2_hit_pct"));
}

TEST(Explain, ListsTheDevicesForAnUnknownOne) {
  harness::expect_refusal(run_memroof({"explain", "flops", "--device", "rtx9090"}),
                          "h100, h100-nvl");
}

TEST(Explain, ReadsTheUsersMetricsFromTheConfigurationFolderAndTheFlag) {
  const harness::TempFolder folder;
  const auto file = folder.write("memroof/metrics/mine.toml", R"(chip = "cdna"
[metric.probes]
meaning = "Coherence probes."
formula = "TCC_PROBE_sum")");
  EXPECT_THAT(run_memroof({"explain", "probes"}, {{"XDG_CONFIG_HOME", folder.path()}}).out,
              HasSubstr("probes = TCC_PROBE_sum"));
  EXPECT_THAT(run_memroof({"explain", "--metrics", file, "probes"}).out, HasSubstr("Coherence"));
}

TEST(Explain, TheReferencePageIsCurrent) {
  EXPECT_TRUE(run_memroof({"explain", "--format", "markdown"}).out ==
              harness::read_file(harness::source_path("docs/reference/metrics.md")))
      << "run: memroof explain --format markdown > docs/reference/metrics.md";
}

}  // namespace
}  // namespace memroof::explain_test
