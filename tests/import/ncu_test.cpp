#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "harness/user_error.hpp"
#include "import/formats/ncu/units.hpp"
#include "import/import.hpp"

namespace memroof::import::ncu_test {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string launch_columns =
    R"("ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size","Device","CC",)";
const std::string details_header =
    launch_columns +
    R"("Section Name","Metric Name","Metric Unit","Metric Value","Rule Name","Rule Type")"
    "\n";

std::string launch_fields(int id) {
  return fmt::format(
      R"row("{}","77","app","127.0.0.1","scale(float *, int)","1","7","(256, 2, 1)","(4096, 1, 1)","3","9.0",)row",
      id);
}

std::string detail(const char* label, const char* unit, const char* value, int id = 0) {
  return launch_fields(id) + fmt::format("\"Section\",\"{}\",\"{}\",\"{}\",\n", label, unit, value);
}

profile::Profile read_text(const std::string& content) {
  const harness::TempFolder folder;
  return read(folder.write("out.log", content));
}

std::string error_for(const std::string& content) {
  return harness::user_error_of([&] { read_text(content); });
}

double counter(const profile::Profile& profile, std::string_view name, std::size_t row = 0) {
  const auto& table = profile.counter_tables.at(0);
  const auto found = std::ranges::find(table.counters, name);
  return found == table.counters.end() ? NAN : table.at(row, found - table.counters.begin());
}

TEST(Ncu, UnitsBecomeBaseUnits) {
  const std::pair<const char*, double> factors[] = {{"", 1},
                                                    {"%", 1},
                                                    {"sector", 1},
                                                    {"Kbyte", 1e3},
                                                    {"Tbyte/s", 1e12},
                                                    {"Gbyte/second", 1e9},
                                                    {"Kbyte/block", 1e3},
                                                    {"us", 1e3},
                                                    {"msecond", 1e6},
                                                    {"second", 1e9},
                                                    {"Ghz", 1e9},
                                                    {"cycle/nsecond", 1e9},
                                                    {"cycle/usecond", 1e6},
                                                    {"sector/ns", 1e9},
                                                    {"inst/cycle", 1},
                                                    {"%/Kbyte", 1e-3},
                                                    {"MiB", 1 << 20}};
  for (const auto& [unit, factor] : factors)
    EXPECT_EQ(ncu::factor_to_base_units(unit), factor) << unit;
  EXPECT_THAT(error_for(details_header + detail("dram__bytes.sum", "Qbyte", "1")),
              HasSubstr("unit 'Qbyte'"));
}

TEST(Ncu, UnusualSpacesChangeNoNameLabelOrUnit) {
  for (const std::string space : {"\u00a0", "\u202f", "\u200b ", "\xa0"}) {
    std::string second =
        detail("Elapsed Cycles", "cycle", "5", 1) + detail("dram__bytes.sum", "Kbyte ", "2", 1);
    for (std::size_t at = 0; (at = second.find(' ', at)) != std::string::npos; at += space.size()) {
      second.replace(at, 1, space);
    }
    const auto profile = read_text((details_header + detail("Duration", "us", "1")).append(second));
    EXPECT_EQ(profile.kernels.size(), 1);
    EXPECT_EQ(counter(profile, "gpc__cycles_elapsed.max", 1), 5);
    EXPECT_EQ(counter(profile, "dram__bytes.sum", 1), 2000);
  }
}

TEST(Ncu, TheDetailsPageGivesMetricsByTheirRawNames) {
  const auto profile =
      read_text("==PROF== Connected to process 77\nsum = 1,5 \"ok\n" + details_header +
                detail("Duration", "us", "6.75") + detail("Memory Throughput", "%", "61.84") +
                detail("Memory Throughput", "Gbyte/s", "345.14") +
                detail("dram__bytes_read.sum", "Mbyte", "2.33") +
                detail("lts__t_sectors.sum", "sector", "1,024 (512; 512)") +
                detail("flop_count_sp.sum", "", "n/a") +
                detail("Function Cache Configuration", "", "CachePreferNone") +
                detail("Registers Per Thread", "register/thread", "30") +
                detail("Static Shared Memory Per Block", "Kbyte/block", "1.02") +
                detail("Dynamic Shared Memory Per Block", "byte/block", "16") +
                detail("# SMs", "SM", "132") + launch_fields(0) +
                R"("SpeedOfLight","","","","SOLBottleneck","OPT")"
                "\n" +
                detail("Duration", "ms", "1.5", 1));
  ASSERT_EQ(profile.launches.size(), 2);
  EXPECT_FALSE(profile.runs.at(0).has_timeline);
  EXPECT_THAT(profile.counter_tables.at(0).duration_ns, ElementsAre(6750, 1.5e6));
  EXPECT_EQ(profile.launches[1].duration_ns(), 1'500'000);
  EXPECT_EQ(counter(profile, "dram__bytes.sum.per_second"), 345'140'000'000);
  EXPECT_EQ(counter(profile, "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"),
            61.84);
  EXPECT_EQ(counter(profile, "dram__bytes_read.sum"), 2'330'000);
  EXPECT_EQ(counter(profile, "lts__t_sectors.sum"), 1024);
  EXPECT_TRUE(std::isnan(counter(profile, "dram__bytes_read.sum", 1)));
  EXPECT_EQ(profile.shapes.at(profile.launches[0].shape),
            (profile::Shape{{4096, 1, 1}, {256, 2, 1}, 1036, 30, {}}));
  EXPECT_EQ(profile.devices.at(0).arch, "sm_90");
  EXPECT_EQ(profile.devices.at(0).ordinal, 3);
  EXPECT_EQ(profile.devices.at(0).properties.at("compute_units"), 132);
}

TEST(Ncu, ADecimalCommaLocaleGivesTheSameProfile) {
  const auto table = [](const char* time, const char* bytes, const char* rate) {
    return harness::dump(
        read_text(details_header + detail("gpu__time_duration.sum", "nsecond", time) +
                  detail("dram__bytes.sum", "byte", bytes) + detail("L2 Hit Rate", "%", rate)));
  };
  const auto plain = table("2048", "27595520", "65.77");
  EXPECT_EQ(table("2.048", "27.595.520", "65,77"), plain);
  EXPECT_EQ(table("2,048", "27,595,520", "65.77"), plain);
  EXPECT_EQ(table("2\u202f048", "27\u202f595\u202f520", "65,77"), plain);
}

const std::string raw_header =
    launch_columns +
    R"("device__attribute_display_name","device__attribute_memory_clock_rate","launch__tpc_enabled",)"
    R"("dram__bytes_read.sum","sm__cycles_elapsed.avg","sm__cycles_elapsed.avg.per_second")"
    "\n";
const std::string raw_units = R"("","","","","","","","","","","","","","","Gbyte","cycle","Ghz")"
                              "\n";
const std::string raw_rows = launch_fields(0) +
                             R"("NVIDIA H200","3,201,000","0-65","1.073745","3,000","1.500000")"
                             "\n" +
                             launch_fields(1) +
                             R"("NVIDIA H200","3,201,000","all","no data","nan","nan")"
                             "\n";

TEST(Ncu, TheRawPageTakesUnitsFromItsSecondRow) {
  const auto profile = read_text(raw_header + raw_units + raw_rows);
  EXPECT_EQ(counter(profile, "dram__bytes_read.sum"), 1'073'745'000);
  EXPECT_EQ(profile.launches.at(0).duration_ns(), 2000);  // 3,000 cycles at 1.5 GHz
  EXPECT_FALSE(profile.launches.at(1).timed());
  EXPECT_EQ(profile.devices.at(0).name, "NVIDIA H200");
  EXPECT_EQ(profile.devices.at(0).properties.at("memory_clock_hz"), 3.201e9);
  EXPECT_THAT(error_for(raw_header + raw_rows), HasSubstr("out.log:2: the row of units"));
}

TEST(Ncu, ErrorsInTheLogBecomeAWarningOrExplainAMissingTable) {
  const std::string log =
      "==WARNING== Note: Running with uncontrolled GPU caches.\n==ERROR== LaunchFailed\n";
  const auto profile = read_text(details_header + detail("Duration", "ns", "5") + log);
  EXPECT_THAT(harness::note_ids(profile), ElementsAre("profiler-error"));
  EXPECT_THAT(profile.notes.at(0).text, HasSubstr("LaunchFailed"));
  EXPECT_EQ(profile.runs.at(0).settings.at("cache_policy"), "warm");
  EXPECT_THAT(error_for(log), HasSubstr("has no table of kernels. ncu said: LaunchFailed."));
}

TEST(Ncu, AFailedRunAmongOthersIsPassedOverWithAWarning) {
  const harness::TempFolder folder;
  folder.write("bad/a.csv", "==ERROR== The application returned an error code (1).\n");
  folder.write("good/b.csv", details_header + detail("Duration", "ns", "5"));
  EXPECT_THAT(harness::note_ids(read(folder.path())), ElementsAre("file-skipped"));
}

TEST(Ncu, TheTableIsFoundAfterAnyAmountOfProgramOutput) {
  std::string output = "==PROF== Connected to process 77\n";
  while (output.size() < 2 * InputFile::head_bytes) output += "step done, loss 0.5\n";
  EXPECT_EQ(read_text(output + details_header + detail("Duration", "ns", "5")).launches.size(), 1);
}

TEST(Ncu, AppendedOutputsAreJoinedAsSeparateFilesWouldBe) {
  const auto passes = read_text(details_header + detail("dram__bytes_read.sum", "byte", "1") +
                                details_header + detail("dram__bytes_write.sum", "byte", "2"));
  EXPECT_EQ(passes.launches.size(), 1);
  EXPECT_EQ(passes.counter_tables.size(), 2);
  const auto runs =
      read_text(raw_header + raw_units + raw_rows + raw_header + raw_units + launch_fields(0) +
                R"("NVIDIA H200","3,201,000","all","1.00","9,000","1.50")"
                "\n");
  EXPECT_EQ(runs.launches.size(), 3);
}

TEST(Ncu, ACutOffTableIsAnError) {
  const std::string whole = raw_header + raw_units + raw_rows;
  for (const std::size_t size : {raw_header.size(), raw_header.size() + raw_units.size(),
                                 whole.size() - 3, whole.size() - 40}) {
    EXPECT_THAT(error_for(whole.substr(0, size)), HasSubstr("cut off")) << size;
  }
}

}  // namespace memroof::import::ncu_test
