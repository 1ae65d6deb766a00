// Real recordings against the `Independent` rows of their expected.csv, which were summed straight
// from the raw columns. Rows that need a chip's formulas are left to
// cli/amd_metrics_corpus_test.cpp.

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "harness/files.hpp"
#include "import/amd/totals.hpp"
#include "import/import.hpp"
#include "import/text/table.hpp"

namespace memroof::import::amd {
namespace {

namespace fs = std::filesystem;
using profile::Profile;
using testing::ElementsAre;
using testing::IsEmpty;

Profile corpus_case(const std::string& name) { return read(harness::corpus_path("amd/" + name)); }

std::optional<double> launch_figure(const Profile& profile, std::string_view metric,
                                    std::optional<std::uint32_t> dispatch) {
  double count = 0;
  double time_ns = 0;
  std::set<profile::Id> kernels;
  for (const auto& launch : profile.launches) {
    if (dispatch && launch.dispatch != *dispatch) continue;
    ++count;
    if (launch.timed()) time_ns += static_cast<double>(launch.duration_ns());
    kernels.insert(launch.kernel);
  }
  if (metric == "Dispatches") return count;
  if (metric == "Kernel time") return time_ns;
  if (metric.starts_with("Distinct kernel")) return kernels.size();
  return std::nullopt;
}

std::optional<double> copy_figure(const Profile& profile, std::string_view metric) {
  const auto names = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](auto word) { return metric.find(word) != metric.npos; });
  };
  const bool up = names({"HOST_TO_DEVICE", "HostToDevice", "host-to-device"});
  if (!up && !names({"DEVICE_TO_HOST", "DeviceToHost", "device-to-host"})) return std::nullopt;
  double total = 0;
  for (const auto& copy : profile.transfers) {
    if (copy.direction != (up ? Direction::h2d : Direction::d2h)) continue;
    if (metric.ends_with("count")) total += 1;
    if (metric.ends_with("time")) total += static_cast<double>(copy.duration_ns());
    if (metric.ends_with("bytes")) total += static_cast<double>(copy.bytes.value());
  }
  return total;
}

std::optional<double> counter_figure(const Profile& profile, std::string metric,
                                     std::optional<std::uint32_t> dispatch) {
  const auto total = [&](std::string_view name) { return counter_total(profile, name, dispatch); };
  if (metric == "Fabric read requests") {
    return total("TCC_EA_RDREQ") ? total("TCC_EA_RDREQ") : total("TCC_EA0_RDREQ");
  }
  if (metric == "L2 hit rate") {
    return 100 * total("TCC_HIT").value() / (total("TCC_HIT").value() + total("TCC_MISS").value());
  }
  if (metric.ends_with("_SIZE bytes"))
    return 1024 * total(metric.substr(0, metric.find(' '))).value();
  if (metric.ends_with("_sum")) metric.resize(metric.size() - 4);
  return total(metric);
}

std::optional<double> imported_figure(const Profile& profile, const std::string& metric,
                                      std::optional<std::uint32_t> dispatch) {
  if (metric == "API calls") return profile.api_calls.size();
  if (metric == "API time") {
    double total = 0;
    for (const auto& call : profile.api_calls)
      total += static_cast<double>(call.end_ns - call.start_ns);
    return total;
  }
  if (const auto figure = launch_figure(profile, metric, dispatch)) return figure;
  if (const auto figure = copy_figure(profile, metric)) return figure;
  return counter_figure(profile, metric, dispatch);
}

// Returns how many rows it compared. They count HIP's own copies as dispatches, as a lone pass
// does.
int check_independent_rows(const fs::path& folder) {
  static const std::set<std::string> derived = {"Fabric read bytes", "Fabric write bytes",
                                                "VALU FLOP", "MFMA FLOP"};
  std::map<fs::path, Profile> inputs;
  int compared = 0;
  text::Table table(folder / "expected.csv", {.required = {"dispatch", "section"}});
  while (table.next_row()) {
    const std::string metric(table.text(table.column("metric")));
    if (table.text(table.column("section")) != "Independent" || derived.contains(metric)) continue;
    const std::string_view note = table.text(table.column("note"));
    const fs::path input = note.ends_with(".csv") ? folder / note : folder;
    if (!inputs.contains(input)) inputs[input] = read(input, {.is_one_pass = true});
    const auto dispatch = text::parse_integer(table.text(table.column("dispatch")));
    const double expected = table.number(table.column("value")).value();
    // Mean timestamps are fractional, and we keep whole nanoseconds.
    const bool fractional_time = metric == "Kernel time" && expected != std::floor(expected);
    EXPECT_NEAR(imported_figure(inputs[input], metric, dispatch).value_or(-1), expected,
                fractional_time ? 3 : 1e-6)
        << input << ", line " << table.line() << ": " << metric;
    ++compared;
  }
  return compared;
}

// Its expected.csv has 70 dispatches, of which 13 are named __amd_rocclr_*.
TEST(AmdCorpus, HipsOwnKernelsBecomeTransfersWithTheirTime) {
  REQUIRE_CORPUS();
  const Profile profile = corpus_case("mi325x-gemm-rocprofv3-trace/66960_kernel_trace.csv");
  EXPECT_EQ(profile.launches.size(), 57);
  EXPECT_EQ(profile.transfers.size(), 13);
  double time_ns = launch_figure(profile, "Kernel time", std::nullopt).value();
  for (const auto& transfer : profile.transfers)
    time_ns += static_cast<double>(transfer.duration_ns());
  EXPECT_EQ(time_ns, 100263874);
}

TEST(AmdCorpus, EveryCaseMatchesItsIndependentRows) {
  REQUIRE_CORPUS();
  int cases = 0;
  for (const auto& entry : fs::directory_iterator(harness::corpus_path("amd"))) {
    if (!entry.is_directory()) continue;
    SCOPED_TRACE(entry.path());
    EXPECT_NO_THROW(EXPECT_GT(check_independent_rows(entry.path()), 0));
    ++cases;
  }
  EXPECT_GE(cases, 28);
}

TEST(AmdCorpus, WorkloadsAreOneRunOnOneNamedGpuWithoutWarnings) {
  REQUIRE_CORPUS();
  for (const auto& entry : fs::directory_iterator(harness::corpus_path("amd"))) {
    if (!fs::exists(entry.path() / "sysinfo.csv")) continue;
    SCOPED_TRACE(entry.path());
    const Profile profile = read(entry.path());
    ASSERT_EQ(profile.devices.size(), 1);
    EXPECT_THAT(profile.devices[0].arch, testing::StartsWith("gfx"));
    EXPECT_EQ(profile.devices[0].ceilings.empty(), !fs::exists(entry.path() / "roofline.csv"));
    if (entry.path().filename() == "mi300x-vcopy-broken-timestamps") {
      EXPECT_THAT(warning_ids(profile), ElementsAre("timestamps-rounded"));
      EXPECT_THAT(launch_times_ns(profile), ElementsAre(-1, -1, -1));
    } else {
      EXPECT_THAT(warning_ids(profile), IsEmpty());
    }
  }
}

TEST(AmdCorpus, CountersAloneShowTheArchitecture) {
  REQUIRE_CORPUS();
  for (const char* name : {"mi100-vcopy", "mi200-vcopy", "mi200-vcopy-roof-only", "mi300a-vcopy",
                           "mi300x-vcopy-l2-only", "mi300x-vcopy-rocpd-long", "mi350-vcopy"}) {
    const harness::TempFolder bare;
    fs::copy_file(harness::corpus_path("amd") / name / "pmc_perf.csv", bare / "pmc_perf.csv");
    EXPECT_EQ(read(bare.path()).devices.at(0).arch, corpus_case(name).devices.at(0).arch) << name;
  }
}

TEST(AmdCorpus, KeptPassesGiveTheCountersOfTheJoinedTable) {
  REQUIRE_CORPUS();
  const harness::TempFolder passes;
  for (const auto& entry : fs::directory_iterator(harness::corpus_path("amd/mi350-vcopy"))) {
    const std::string name = entry.path().filename();
    if (name != "pmc_perf.csv") passes.write(name, harness::read_file(entry));
  }
  const Profile apart = read(passes.path());
  const Profile joined = corpus_case("mi350-vcopy");
  EXPECT_EQ(apart.launches.size(), 3);
  EXPECT_EQ(apart.counter_tables.size(), 13);
  for (const std::string& counter : joined.counter_tables.at(0).counters) {
    EXPECT_EQ(counter_total(apart, counter), counter_total(joined, counter)) << counter;
  }
}

TEST(AmdCorpus, FoldersOfPassesCountEachLaunchOnce) {
  REQUIRE_CORPUS();
  const Profile twelve = corpus_case("mi250x-matmul-rocprofv3-counters");
  EXPECT_EQ(twelve.launches.size(), 1);
  EXPECT_EQ(twelve.counter_tables.size(), 12);
  EXPECT_EQ(twelve.devices.at(0).arch, "gfx90a");
  EXPECT_EQ(corpus_case("mi250x-matmul-rocprofv1-counters").launches.size(), 2);  // two ranks

  // The counter runs hold other launches than the trace, so order alone would pair them wrongly.
  const Profile decode = corpus_case("gfx1151-llm-decode-rocprofv3");
  EXPECT_EQ(decode.launches.size(), 144);
  EXPECT_EQ(
      counter_total(decode, "FETCH_SIZE", 183),
      counter_total(corpus_case("gfx1151-llm-decode-rocprofv3/decode_fetch_counter_collection.csv"),
                    "FETCH_SIZE", 183));
}

TEST(AmdCorpus, BothFormsOfATraceAgree) {
  REQUIRE_CORPUS();
  for (const std::string file : {"results.db", "results.json"}) {
    const Profile trace = corpus_case("gfx942-matmul-rocprofv1-trace/" + file);
    EXPECT_EQ(launch_figure(trace, "Kernel time", {}), 331629655);
    EXPECT_EQ(copy_figure(trace, "host-to-device bytes"), 2210269248);
    EXPECT_EQ(trace.api_calls.size(), 220);
    EXPECT_EQ(trace.devices.at(0).arch, "gfx942");
    ASSERT_EQ(trace.shapes.size(), 1) << file;
    EXPECT_THAT(trace.shapes[0].grid, ElementsAre(256, 256, 1));
  }
}

}  // namespace
}  // namespace memroof::import::amd
