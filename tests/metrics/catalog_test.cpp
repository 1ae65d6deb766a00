#include "metrics/catalog.hpp"

#include <gmock/gmock.h>

#include <set>

#include "harness/files.hpp"
#include "metrics/chip.hpp"
#include "metrics/definition/counter_names.hpp"
#include "metrics/evaluator.hpp"
#include "metrics/ids.hpp"
#include "metrics/plan.hpp"
#include "metrics/shared_catalog.hpp"
#include "support/error.hpp"

namespace memroof::metrics::catalog_test {
namespace {

using test::catalog;
using testing::HasSubstr;

class EachChip : public testing::TestWithParam<std::string> {
 protected:
  const Chip& chip_ = *catalog().chip(GetParam());
};

TEST_P(EachChip, DescribesEveryMetric) {
  for (const Metric& metric : chip_.metrics) {
    if (metric.label.empty()) continue;
    EXPECT_NE(metric.label, metric.id);
    EXPECT_NE(metric.unit, "") << metric.id;
    EXPECT_THAT(metric.meaning, testing::EndsWith(".")) << metric.id;
  }
  for (const std::string_view flops : id::typed_flops) EXPECT_TRUE(chip_.find(flops)) << flops;
}

TEST_P(EachChip, NamesOnlyWhatItDefines) {
  for (const ChartEntry& entry : chip_.chart) {
    for (const auto& id :
         {entry.read, entry.write, entry.total, entry.hit, entry.latency, entry.to_l2}) {
      EXPECT_TRUE(id.empty() || chip_.find(id)) << id;
    }
  }
  for (const std::string& counter : chip_.counters)
    EXPECT_TRUE(catalog().uses_counter(counter)) << counter;
}

// Every planned counter reads 1,000.
Readings planned_readings(const Chip& chip, Goal goal) {
  std::map<std::string, double> totals;
  for (const auto& pass : plan_counters(chip, goal).passes) {
    for (const std::string& name : pass) {
      EXPECT_TRUE(chip.counter_names->find(name) || name == "gpu__time_duration.sum") << name;
      totals[name] = 1000;
    }
  }
  devices::Hardware hardware{.vendor = chip.vendor, .arch = chip.archs.front()};
  hardware.facts = {{"compute_units", {64}}, {"dies", {1}}, {"clock_hz", {1e9}}};
  return Evaluator(catalog(), hardware).over(totals, 1000);
}

TEST_P(EachChip, PlansCollectWhatTheyPromise) {
  if (chip_.archs.empty()) return;  // it only holds what other chips share
  std::vector<std::string_view> promised = {id::hbm_read_bytes, id::hbm_write_bytes};
  const auto expect_known = [&](Goal goal) {
    const Readings readings = planned_readings(chip_, goal);
    for (const auto id : promised) EXPECT_EQ(readings.get(id).unknown, "") << id;
    return readings;
  };
  const bool samples = chip_.id != "sm_70";
  if (samples) expect_known(Goal::hbm);
  if (chip_.id == "rdna" || chip_.id == "gfx120x") {  // they count nothing nearer than L2
    promised.insert(promised.end(), {"l2_hit_pct", id::memory_wait_pct});
    expect_known(Goal::exact);
    return;
  }
  promised.insert(promised.end(), {id::l2_bytes, id::l1_bytes});
  if (samples) expect_known(Goal::levels);
  promised.insert(promised.end(), {id::lds_bytes, id::l2_read_bytes, id::l2_write_bytes,
                                   "l2_hit_pct", id::lds_conflict_pct, id::memory_wait_pct});
  if (chip_.id != "gfx908") promised.push_back(id::flops);
  if (!chip_.id.starts_with("gfx115")) {
    promised.insert(promised.end(), {id::load_bytes_per_lane, id::occupancy_pct});
  }
  EXPECT_NE(expect_known(Goal::exact).get(id::flops).bound, Exactness::lower);
}

INSTANTIATE_TEST_SUITE_P(Data, EachChip, testing::ValuesIn(catalog().chip_ids()),
                         [](const auto& each) { return each.param; });

TEST(Catalog, AmdPlansFitFourPassesOfSlots) {
  const std::map<std::string, int> slots = {{"SQ", 8},   {"TCP", 4},  {"TCC", 4}, {"TA", 2},
                                            {"GRBM", 2}, {"GL1C", 4}, {"GL2C", 4}};
  int plans = 0;
  for (const std::string& id : catalog().chip_ids()) {
    const Chip& chip = *catalog().chip(id);
    if (chip.vendor != "amd" || chip.archs.empty()) continue;
    SCOPED_TRACE(id);
    const Plan plan = plan_counters(chip, Goal::exact);
    EXPECT_LE(plan.passes.size(), 4);
    EXPECT_EQ(plan_counters(chip, Goal::bounds).passes.size(), 1);
    for (const auto& pass : plan.passes) {
      std::map<std::string, int> used;
      for (const std::string& name : pass)
        ++used[name.starts_with("SQ") ? "SQ" : name.substr(0, name.find('_'))];
      for (const auto& [block, count] : used) EXPECT_LE(count, slots.at(block)) << block;
    }
    ++plans;
  }
  EXPECT_GT(plans, 0);
}

TEST(Catalog, EverySpeedOfLightRowExistsOnSomeChip) {
  std::set<std::string> listed;
  std::set<std::string> defined;
  for (const std::string& id : catalog().chip_ids()) {
    for (const std::string& row : catalog().chip(id)->speed_of_light) {
      listed.insert(row);
      if (catalog().chip(id)->find(row) != nullptr) defined.insert(row);
    }
  }
  EXPECT_EQ(listed, defined);
}

TEST(Catalog, FallsBackOnTheVendorAndSkipsUnusedCounters) {
  EXPECT_EQ(catalog().chip_for("amd", "gfx941")->id, "gfx942");
  EXPECT_EQ(catalog().chip_for("nvidia", "sm_999")->id, "nvidia");
  EXPECT_EQ(catalog().chip_for("", "")->id, "common");
  EXPECT_FALSE(catalog().uses_counter("TCC_PROBE_ALL_sum"));
  EXPECT_THROW(plan_counters(catalog(), "amd", "gfx803", Goal::hbm), support::UserError);
}

TEST(UserFiles, OneFileAddsAChip) {
  const harness::TempFolder folder;
  folder.write("gfx999.toml", R"(extends = "gfx950"
archs = ["gfx999"]
[terms]
l2_read_request_bytes = 256
[metric.probe_rate]
formula = "TCC_PROBE_ALL_sum / time_ns"
speed_of_light = true)");
  const Catalog own = Catalog::load({folder.path()});
  const Readings readings = Evaluator(own, {.vendor = "amd", .arch = "gfx999"})
                                .over({{"TCP_TCC_READ_REQ", 2}, {"TCC_PROBE_ALL", 30}}, 10);
  EXPECT_EQ(readings.value(id::l2_read_bytes), 512);
  EXPECT_EQ(readings.value("probe_rate"), 3);
  EXPECT_EQ(readings.chip().speed_of_light.back(), "probe_rate");
  EXPECT_TRUE(own.uses_counter("TCC_PROBE_ALL"));
}

TEST(UserFiles, EachMistakeNamesItsLine) {
  const std::string start = "chip = 'gfx942'\n[metric.mine]\n";
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {start + "formula = '2 *'", "3: bad formula"},
      {start + "formula = '1,5 * SQ_WAVES'", "3: bad formula"},
      {start + "formula = 'SQ_WAVES = 0'", "3: bad formula"},
      {start + "formula = 'hbm_byte'", "3: 'hbm_byte' is neither a metric"},
      {start + "formula = 'device.colour'", "3: unknown device fact"},
      {start + "formula = 'mine + 1'", "2: 'mine' is defined in terms of itself"},
      {start + "[check.c]\nwhen = '1'\ntext = 'x'\ndiscards = ['flop']", "4: 'flop' is neither"},
      {start + "formual = '1'", "3: unknown key 'formual'"},
      {start + "label = 7", "3: text in quotes"},
      {start + "formula = 'unclosed", "mine.toml"},
      {"[metric.mine]\nformula = 1", "say which chip"},
      {"extends = 'gfx1'", "unknown chip 'gfx1'"},
      {"extends = 'mine'", "extends itself"}};
  const harness::TempFolder folder;
  for (const auto& [text, message] : mistakes) {
    const auto file = folder.write("mine.toml", text);
    EXPECT_THAT([&] { Catalog::load({file}); },
                testing::ThrowsMessage<support::UserError>(HasSubstr(message)))
        << text;
  }
  EXPECT_THROW(Catalog::load({folder / "absent.toml"}), support::UserError);
}

}  // namespace
}  // namespace memroof::metrics::catalog_test
