#include <gtest/gtest.h>

#include <numeric>

#include "analysis/diff/compare.hpp"
#include "analysis/made_profile.hpp"

namespace memroof::analysis {
namespace {

using made::us;

// Launches follow each other at once, each from a module's forward().
class Model {
 public:
  void launch(const char* kernel, const char* module, std::uint32_t line, std::int64_t time_ns) {
    profile::Profile& tables = run.tables();
    const auto [site, is_new] = sites_.try_emplace(line, tables.sites.size());
    if (is_new) {
      const auto name = [&](const char* text) {
        return profile::append(tables.names, std::string(text));
      };
      const profile::Id frame = profile::append(
          tables.frames, profile::Frame{{}, name("model.py"), line, name("forward")});
      tables.sites.push_back({frame, name("Model"), name(module), name(module)});
    }
    tables.launch_sites.push_back({static_cast<profile::Id>(tables.launches.size()), site->second});
    run.launch(kernel, now_ns, time_ns);
    now_ns += time_ns;
  }

  made::Run run;
  std::int64_t now_ns = 0;

 private:
  std::map<std::uint32_t, profile::Id> sites_;
};

TEST(Sites, LikeLaunchesOfTwoLinesGetTheirOwnBytes) {
  Model model;
  std::vector<double> read_per_us;  // 3 MB from HBM for one line, and nothing for the other
  for (int step = 0; step < 300; ++step) {
    for (const bool cold : {true, false}) {
      model.launch("scale", cold ? "Cold" : "Warm", cold ? 10 : 20, 7 * us);
      read_per_us.insert(read_per_us.end(), 7, cold ? 3e6 : 0);
    }
    model.now_ns += 3 * us;
    read_per_us.insert(read_per_us.end(), 3, 0);
  }
  for (std::size_t at = 0; at + 10 <= read_per_us.size(); at += 10) {
    const auto from_ns = static_cast<std::int64_t>(at) * us;
    model.run.sample(from_ns, from_ns + 10 * us,
                     std::reduce(&read_per_us[at], &read_per_us[at] + 10) / 10e-6);
  }
  const Result result = model.run.analyse({.whole_run = true});
  ASSERT_EQ(result.groups.size(), 2);
  for (const GroupResult& group : result.groups) {
    EXPECT_NEAR(*group.traffic[Level::hbm]->read_bytes / 300, group.name == "Cold" ? 21e6 : 0,
                0.4e6)
        << group.name;
  }
}

TEST(Sites, TheTwoKernelsOfAConvolutionsBackwardPassShareItsNeed) {
  Model model;
  model.launch("dgrad", "Conv2d", 10, 3 * us);
  model.launch("wgrad", "Conv2d", 11, 5 * us);
  profile::Profile& tables = model.run.tables();
  profile::Site& call = tables.sites[0];
  call.operator_name = profile::append(tables.names, std::string("aten::convolution_backward"));
  call.inputs = profile::append(
      tables.names,
      std::string("f32[2,8,5,5]; f32[2,4,10,10]; f32[8,4,3,3]; scalar=[8]; scalar=[2, 2]; ; ; "
                  "scalar=False; ; scalar=1; scalar=[True, True, True]"));
  (tables.sites[1] = call).continues = true;
  const Result result = model.run.analyse();
  ASSERT_EQ(result.sites.size(), 1);
  EXPECT_EQ(result.sites[0].efficiency.needed_read_bytes, 1600 + 3200 + 1152);
  EXPECT_EQ(result.sites[0].efficiency.needed_write_bytes, 3200 + 1152);
  EXPECT_EQ(result.sites[0].efficiency.effective_bytes_per_s, (5952 + 4352) * 1e9 / 8000);
}

TEST(Sites, DiffPairsFusedKernelsWithoutBeingTold) {
  const auto run_with = [](const std::vector<const char*>& norm_kernels, std::int64_t each_ns) {
    Model model;
    for (int step = 0; step < 40; ++step) {
      model.launch("gemm", "Linear", 10, 500 * us);
      for (const char* kernel : norm_kernels) model.launch(kernel, "Norm", 20, each_ns);
      model.launch("loss", "Loss", 30, 100 * us);
    }
    return diff::measure_run("run", Analysis(model.run.tables()));
  };
  const diff::Comparison comparison = diff::compare(run_with({"pow", "mean", "mul"}, 100 * us),
                                                    run_with({"rms_norm"}, 120 * us), {});
  EXPECT_TRUE(comparison.unmatched.empty());
  const diff::Row& fused = comparison.kernels.front();
  EXPECT_EQ(fused.name, "rms_norm");
  EXPECT_EQ(fused.matched_by, diff::MatchedBy::site);
  EXPECT_EQ(fused.before.names.size(), 3);
  EXPECT_EQ(comparison.groups.front().name, "Norm");
  EXPECT_NEAR(*comparison.groups.front().time_ns.change_pct(), -60, 1e-6);
}

TEST(Sites, StepsThatLearningSlowedStayOutOfThePeriod) {
  Model model;
  for (int step = 0; step < 60; ++step) {
    const std::int64_t start_ns = model.now_ns;
    const bool slowed = step >= 30 && step < 33;
    for (std::uint32_t line = 1; const char* kernel : {"a", "b", "c"}) {
      model.launch(kernel, "Layer", line++, 100 * us);
      model.now_ns += slowed ? 40 * us : 0;
    }
    if (slowed)
      model.run.tables().learning_spells.push_back(
          {0, made::origin_ns + start_ns, made::origin_ns + model.now_ns - 40 * us});
  }
  const Result result = model.run.analyse();
  EXPECT_DOUBLE_EQ(result.main_loop(0)->period_ns, 300e3);
  EXPECT_EQ(result.main_loop(0)->slowed_steps, 3 + 1);  // and the one that waits for them
  EXPECT_DOUBLE_EQ(*result.steps.front().p99_ns, 300e3);
  EXPECT_DOUBLE_EQ(*result.steps.front().idle_ns, 0);
}

}  // namespace
}  // namespace memroof::analysis
