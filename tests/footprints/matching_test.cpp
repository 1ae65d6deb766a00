#include "analysis/footprints/matching.hpp"

#include <gmock/gmock.h>

#include "analysis/made_profile.hpp"

namespace memroof::analysis {
namespace {

using made::mb;
using made::us;

// Every launch has the same grid.
struct Program {
  made::Run run;
  std::int64_t now_ns = 0;
  std::map<profile::Id, std::uint64_t> occurrences;

  // The launch reads a buffer of its own. With bytes, it is also measured.
  void launch(const char* kernel, std::int64_t time_ns, std::optional<double> read_bytes = {},
              profile::Gap gap = profile::Gap::none) {
    const profile::Launch& launch = run.launch(kernel, now_ns, time_ns);
    now_ns += time_ns;
    const std::uint64_t occurrence = occurrences[launch.kernel]++;
    if (!read_bytes) return;
    profile::Profile& tables = run.tables();
    const auto row = static_cast<profile::Id>(tables.footprints.size());
    tables.footprints.push_back({.kernel = launch.kernel,
                                 .grid = {4096, 1, 1},
                                 .block = {256, 1, 1},
                                 .occurrence = occurrence,
                                 .position = row,
                                 .gap = gap});
    const auto bytes = static_cast<std::uint64_t>(*read_bytes);
    tables.extents.push_back(
        {row, profile::append(tables.buffers, {bytes}), false, 0, bytes, bytes});
  }

  // -1 is unknown.
  std::vector<double> needs() {
    const Analysis analysis(run.tables());
    std::vector<double> bytes;
    for (profile::Id row = 0; row < analysis.profile().launches.size(); ++row) {
      const needs::Need* need = analysis.needs().of_launch(row);
      bytes.push_back(need != nullptr ? need->bytes / mb : -1);
    }
    return bytes;
  }
};

TEST(FootprintMatching, TwoSizesOfOneGridAreToldApartByTheirPlace) {
  Program program;
  for (int step = 0; step < 3; ++step) {
    const auto measured = [&](double bytes) {
      return step == 0 ? std::optional(bytes) : std::nullopt;
    };
    program.launch("scale", 100 * us, measured(10 * mb));
    program.launch("other", 100 * us, measured(1 * mb));
    program.launch("scale", 100 * us, measured(20 * mb));
  }
  EXPECT_THAT(program.needs(), testing::ElementsAre(10, 1, 20, 10, 1, 20, 10, 1, 20));
}

TEST(FootprintMatching, ALargerProblemInTheSameGridIsUnknownHoweverCommonItIs) {
  Program program;
  program.launch("scale", 100 * us, 10 * mb);
  for (int call = 0; call < 3; ++call) program.launch("scale", 400 * us);
  program.launch("scale", 105 * us);
  EXPECT_THAT(program.needs(), testing::ElementsAre(10, -1, -1, -1, 10));
}

TEST(FootprintMatching, ALaunchThatFitsTwoFootprintsAlikeIsUnknown) {
  Program program;
  program.launch("scale", 100 * us, 10 * mb);
  program.launch("other", 100 * us, 1 * mb);
  program.launch("scale", 100 * us, 20 * mb);
  program.launch("new", 100 * us);
  program.launch("scale", 100 * us);
  EXPECT_THAT(program.needs(), testing::ElementsAre(10, 1, 20, -1, -1));
}

TEST(FootprintMatching, ATransferInOneStepOnlyLeavesTheOthersTheirCounterparts) {
  // Three steps of two launches and a copy (c). The first also has a copy of another size (C).
  const std::string_view order = "aCbcabcabc";
  profile::Profile profile;
  std::vector<footprints::Volume> volumes;
  for (const char piece : order) {
    const bool is_copy = piece == 'c' || piece == 'C';
    profile.footprints.push_back(
        {.work = is_copy ? profile::FootprintWork::device_copy : profile::FootprintWork::kernel,
         .kernel = is_copy ? profile::no_id : static_cast<profile::Id>(piece - 'a'),
         .position = static_cast<std::uint32_t>(volumes.size()),
         .period = 2});
    volumes.push_back({piece * mb, piece * mb});
  }
  EXPECT_THAT(footprints::match_footprints(profile, volumes).typical,
              testing::ElementsAre(4, 1, 5, 3, 4, 5, 3, 4, 5, 3));
}

TEST(FootprintMatching, AFootprintWithAGapGivesNoNeeds) {
  Program program;
  program.launch("product", 100 * us, 10 * mb, profile::Gap::tensor_map);
  EXPECT_THAT(program.needs(), testing::ElementsAre(-1));
}

}  // namespace
}  // namespace memroof::analysis
