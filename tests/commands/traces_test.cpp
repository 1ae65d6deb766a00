// PyTorch, Nsight Systems and CodeXL files in, and reports and Perfetto timelines out.

#include <gmock/gmock.h>

#include <map>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"
#include "support/sqlite.hpp"
#include "support/text.hpp"

namespace memroof::commands::traces_test {

using harness::analyze_json;
using harness::read_file;
using harness::run_memroof;
using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;
using testing::Not;

std::string fixture(const std::string& name) {
  return harness::source_path("tests/fixtures/traces/" + name);
}

// `expected` is an object of JSON pointers and their values.
void expect_values(const json& report, const char* expected) {
  const json values = json::parse(expected);
  for (const auto& [pointer, value] : values.items())
    EXPECT_EQ(report.at(json::json_pointer(pointer)), value) << pointer;
}

class Traces : public testing::Test {
 protected:
  std::string nsys_export() {
    const auto path = folder / "run.sqlite";
    support::sqlite::Database::open_for_writing(folder.write("run.sqlite", ""))
        .execute(read_file(fixture("nsys.sql")));
    return path;
  }

  std::string exported(const std::string& input, const char* format, const char* name,
                       const std::vector<std::string>& more = {}) {
    std::vector<std::string> arguments = {"export",  input, "--format",   format,
                                          "--force", "-o",  folder / name};
    arguments.insert(arguments.end(), more.begin(), more.end());
    const auto outcome = run_memroof(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return folder / name;
  }

  json timeline(const std::string& input, const std::vector<std::string>& more = {}) {
    return json::parse(read_file(exported(input, "perfetto", "timeline.json", more)))
        .at("traceEvents");
  }

  std::string changed(const std::string& name, std::string_view from, std::string_view to) {
    std::string text = read_file(fixture(name));
    return folder.write(name, text.replace(text.find(from), from.size(), to));
  }

  harness::TempFolder folder;
};

TEST_F(Traces, PyTorchGivesExactTimesStepsAndOperators) {
  const json report = analyze_json({fixture("torch.json")});
  expect_values(report,
                R"({"/devices/0/arch": "sm_90", "/processes/0/rank": 3, "/processes/0/pid": 50,
    "/kernels/0/time_ns": 100007, "/transfers/0/host_memory": "pageable", "/transfers/0/bytes_per_s": 16e9,
    "/transfers/0/pct_of_link": 25, "/transfers/0/api_ns": 4050000, "/transfers/0/queue_ns": 40000,
    "/fills/0/bytes": 64, "/steps/0/name": "step", "/steps/1/kind": "graph", "/steps/1/count": 2,
    "/findings/0/id": "pageable-transfer", "/findings/0/saving_ns": 3e6})");
  exported(fixture("torch.json"), "csv", "out");
  EXPECT_THAT(read_file(folder / "out/activity.csv"),
              HasSubstr("1679055451004130001,1679055451004230008"));
  EXPECT_THAT(read_file(folder / "out/host.csv"),
              HasSubstr(",2,aten::addmm,0,\"bf16[141,512]{512,1}; f32; list(2,3); scalar=1\""));
  EXPECT_THAT(run_memroof({"analyze", fixture("torch.json")}).out,
              HasSubstr("its rate is not HBM bandwidth"));
}

TEST_F(Traces, HipExtLaunchesGiveTheirGridInThreads) {
  std::string text =
      read_file(changed("torch.json", "cudaLaunchKernel", "hipExtModuleLaunchKernel"));
  exported(folder.write("hip.json", text.replace(text.find("[4, 2, 1]"), 2, "[384")), "csv", "out");
  EXPECT_THAT(read_file(folder / "out/activity.csv"), HasSubstr(",2,3,2,1,128,1,1"));
}

TEST_F(Traces, CodexlTellsCallQueueAndDeviceApart) {
  expect_values(analyze_json({fixture("codexl.atp"), fixture("codexl.csv")}), R"({
    "/transfers/0/direction": "d2h", "/transfers/0/bytes": 5e9, "/transfers/0/bytes_per_s": 4e9,
    "/transfers/0/api_ns": 2250985000, "/transfers/0/host_queue_ns": 1000,
    "/transfers/0/device_queue_ns": 1000583000, "/transfers/0/queue_ns": 1000584000,
    "/transfers/1/kind": "unmap", "/transfers/1/direction": "h2d", "/transfers/1/pct_of_link": 50,
    "/transfers/2/kind": "map", "/transfers/2/moves_nothing": true, "/transfers/2/bytes_per_s": null,
    "/kernels/0/calls": 1, "/kernels/0/time_ns": 500000, "/kernels/0/traffic/hbm/bytes": 128e6,
    "/kernels/0/traffic/hbm/pct_of_peak": 50, "/steps/0/name": "time step"})");
}

TEST_F(Traces, CodexlReadsHsaKernelsAndCopies) {
  const auto trace = folder.write(
      "hsa.atp",
      "=====hsa API Trace Output=====\n5\n1\n"
      "HSA_STATUS_SUCCESS = hsa_amd_memory_async_copy ( "
      "dst=0x1;dst_agent={2};src=0x3;src_agent={4};size=4000;n=0 )\n"
      "=====hsa Timestamp Output=====\n5\n2\n120 hsa_amd_memory_async_copy 100 200 300 1300\n"
      "=====hsa Kernel Timestamp Output=====\n1\nadd(float*, int) 0x7f 2000 2750 gfx900 0x9 0 1 2 "
      "0\n");
  expect_values(analyze_json({trace}),
                R"j({"/devices/0/arch": "gfx900", "/kernels/0/name": "add(float*, int)",
    "/kernels/0/time_ns": 750, "/transfers/0/bytes_per_s": 4e9, "/transfers/0/direction": null,
    "/losses/0/id": "records-missing", "/losses/0/count": 1})j");
}

TEST_F(Traces, NsysExportNamesTheGpuBehindCudaVisibleDevices) {
  const std::string database = nsys_export();
  expect_values(analyze_json({database}),
                R"({"/devices/0/name": "NVIDIA H200", "/processes/0/pid": 9,
    "/processes/0/host": "node7", "/kernels/0/time_ns": 700, "/kernels/1/name": "CUDA graph 5",
    "/transfers/0/direction": "d2h", "/transfers/0/host_memory": "pinned", "/transfers/0/pct_of_link": 50,
    "/transfers/0/api_ns": 1010000, "/steps/0/name": "step"})");
  exported(database, "csv", "out");
  EXPECT_THAT(read_file(folder / "out/host.csv"), HasSubstr(",9,2,aten::mul,"));
}

TEST_F(Traces, NsysTablesOfOneCaptureCountOnce) {
  expect_values(analyze_json({fixture("nsys-stats.csv")}),
                R"({"/kernels/0/calls": 3, "/kernels/0/time_ns": 1000,
    "/transfers/0/count": 2, "/transfers/0/bytes_per_s": 17e9, "/devices/0/idle_ns": null})");
  const json both = analyze_json({fixture("nsys-stats.csv"), fixture("nsys-trace.csv")});
  EXPECT_EQ(both["devices"].size(), 1);
  expect_values(
      both, R"({"/kernels/0/calls": 3, "/kernels/0/time_ns": 1000, "/devices/0/name": "NVIDIA H200",
    "/transfers/0/host_memory": "pinned", "/transfers/0/unsized_count": 1, "/devices/0/idle_ns": 39400})");
}

TEST_F(Traces, NoEnvironmentIsKeptAndEverythingElseSurvivesCsv) {
  for (const std::string& input :
       {fixture("torch.json"), fixture("codexl.atp"), fixture("codexl.csv"), nsys_export()}) {
    EXPECT_THAT(read_file(exported(input, "profile", "direct.memroof")), Not(HasSubstr("secret")));
    const std::string through =
        exported(exported(input, "csv", "out"), "profile", "through.memroof");
    EXPECT_EQ(analyze_json({through}), analyze_json({input})) << input;
  }
}

TEST_F(Traces, BadFilesGiveOneMessage) {
  const auto refused = [](const std::string& file, const char* cause) {
    const auto outcome = run_memroof({"analyze", file});
    harness::expect_refusal(outcome, cause);
    EXPECT_THAT(outcome.err, Not(HasSubstr("secret")));
  };
  refused(folder.write("cut.json", read_file(fixture("torch.json")).substr(0, 1500)), "cut off");
  refused(changed("torch.json", "secret-token", "secret\ttoken"), "its JSON is damaged");
  refused(folder.write("cpu.json", R"({"schemaVersion": 1, "traceEvents": []})"),
          "ProfilerActivity.CUDA");
  refused(changed("codexl.atp", " 0 0x1 0 0x5 Fiji 0x3 smooth {4096} {64}", ""),
          "codexl.atp:15: the entry stops short");
  refused(changed("codexl.csv", "25000.00", "lots"), "codexl.csv:5:");
  refused(changed("nsys-stats.csv", "1000,3,", "1000,3000000000,"), "the limit of 20,000,000");
  refused(changed("nsys-stats.csv", "8.500,2", "8.500,3"), "different captures");
  refused(folder.write("run.nsys-rep", "NVIDIA Tegra Profiler Report"),
          "nsys export --type sqlite");
}

// The slice that a flow event binds to.
std::string slice_at(const json& events, const json& flow) {
  for (const json& event : events) {
    if (event["ph"] == "X" && event["tid"] == flow["tid"] && event["ts"] == flow["ts"])
      return event["name"];
  }
  return "no slice";
}

std::vector<std::pair<double, double>> counter_track(const json& events, std::string_view name) {
  std::vector<std::pair<double, double>> points;
  for (const json& event : events) {
    if (event["ph"] == "C" && event["name"] == name)
      points.emplace_back(event["ts"], event["args"]["GB/s"]);
  }
  return points;
}

TEST_F(Traces, PerfettoLinksCallsToWorkAndKeepsOverlappingKernelsApart) {
  const json events = timeline(fixture("torch.json"));
  std::map<int, std::string> links;
  std::map<int, double> kernel_ends;
  std::vector<std::string> slices;
  for (const json& event : events) {
    EXPECT_GE(event["ts"], 0);
    if (event["ph"] == "s" || event["ph"] == "f")
      links[event["id"]] += slice_at(events, event) + ";";
    if (event["ph"] != "X") continue;
    slices.push_back(event["name"]);
    if (event["cat"] != "kernel") continue;
    EXPECT_GE(event["ts"], kernel_ends[event["tid"]]);
    kernel_ends[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
  }
  EXPECT_EQ(links.size(), 6);
  EXPECT_THAT(links, Contains(testing::Pair(testing::_, "cudaLaunchKernel;gemm \"a\";")));
  EXPECT_THAT(links, Contains(testing::Pair(testing::_, "cudaMemcpyAsync;copy host to device;")));
  EXPECT_THAT(slices, testing::IsSupersetOf({"step", "aten::addmm", "fill"}));
  EXPECT_EQ(kernel_ends.size(), 2);
  EXPECT_THAT(counter_track(events, "host to device"),
              testing::ElementsAre(std::pair(50, 16), std::pair(4050, 0)));
  // A timeline left beside its source is not read as another trace.
  folder.write("torch.json", read_file(fixture("torch.json")));
  EXPECT_EQ(analyze_json({folder.path()})["processes"].size(), 1);
}

TEST_F(Traces, PerfettoDrawsSampledAndCountedBandwidth) {
  folder.write("in/activity.csv",
               "pid,kind,start_ns,end_ns,stream,bytes,name\n1,kernel,1000,41000,7,,scale\n");
  folder.write("in/samples.csv",
               "start_ns,end_ns,dram__bytes_read.sum,dram__bytes_write.sum\n"
               "1000,11000,30000000,0\n11000,21000,10000000,0\n31000,41000,20000000,5000000\n");
  using Points = std::vector<std::pair<double, double>>;
  const json events = timeline(folder / "in");
  EXPECT_EQ(counter_track(events, "HBM read"),
            (Points{{0, 3000}, {10, 1000}, {20, 0}, {30, 2000}, {40, 0}}));
  EXPECT_THAT(events.dump(), HasSubstr("bandwidth unknown"));
  EXPECT_EQ(counter_track(timeline(folder / "in", {"--from", "25us"}), "HBM write"),
            (Points{{30, 500}, {40, 0}}));
  EXPECT_EQ(counter_track(timeline(fixture("codexl.csv")), "HBM read"),
            (Points{{0, 163.84}, {625, 0}}));
  folder.write("in/samples.csv", "start_ns,end_ns,gpm__dram_bytes.sum\n1000,100001000,2e11\n");
  EXPECT_EQ(counter_track(timeline(folder / "in"), "HBM (NVML GPM)"),
            (Points{{0, 2000}, {1e5, 0}}));
}

// The real files, against totals worked out from their rows with decimal arithmetic.

// Empty if no row of the list has the figure.
std::optional<double> sum_of(const json& list, const char* pointer,
                             std::string_view direction = "") {
  std::optional<double> sum;
  if (list.empty()) return 0;
  for (const json& row : list) {
    const json::json_pointer place(pointer);
    if (!row.contains(place) || row.at(place).is_null() ||
        (!direction.empty() && row["direction"] != direction))
      continue;
    sum = sum.value_or(0) + row.at(place).get<double>();
  }
  return sum;
}

std::optional<double> total_in(const json& report, std::string_view quantity) {
  struct Sum {
    const char* list;
    const char* pointer;
    std::string_view direction;
    double unit = 1;
  };
  static const std::map<std::string_view, Sum> sums = {
      {"kernel_count", {"kernels", "/calls"}},
      {"counter_range_count", {"kernels", "/calls"}},
      {"kernel_dispatches", {"kernels", "/calls"}},
      {"total_duration_ns", {"kernels", "/time_ns"}},
      {"kernel_duration_ns", {"kernels", "/time_ns"}},
      {"kernel_time_sum_ms", {"kernels", "/time_ns", "", 1e6}},
      {"fp32_flops", {"kernels", "/flops/fp32"}},
      {"dram_bytes", {"kernels", "/traffic/hbm/bytes"}},
      {"bandwidth_GBps", {"kernels", "/traffic/hbm/bytes_per_s"}},
      {"memset_count", {"fills", "/count"}},
      {"copy_count", {"transfers", "/count"}},
      {"copies_without_size", {"transfers", "/unsized_count"}},
      {"copy_duration_ns", {"transfers", "/device_ns"}},
      {"copy_bytes", {"transfers", "/bytes"}},
      {"h2d_bytes", {"transfers", "/bytes", "h2d"}},
      {"host_to_device_bytes", {"transfers", "/bytes", "h2d"}},
      {"d2h_bytes", {"transfers", "/bytes", "d2h"}},
      {"device_to_host_bytes", {"transfers", "/bytes", "d2h"}},
      {"d2d_bytes", {"transfers", "/bytes", "d2d"}}};
  if (quantity == "distinct_kernel_names") return report["kernels"].size();
  if (quantity == "devices_used") return report["devices"].size();
  if (quantity == "device_commands")
    return *total_in(report, "kernel_count") + *total_in(report, "copy_count");
  const Sum& sum = sums.at(quantity);
  const auto total = sum_of(report[sum.list], sum.pointer, sum.direction);
  return total ? std::optional(*total / sum.unit) : std::nullopt;
}

// Quantities such as "map_rate_GiBps" and "scale_bytes" name one transfer or kernel.
std::optional<double> codexl_figure(const json& report, std::string_view quantity) {
  static const std::map<std::string_view, std::pair<const char*, double>> figures = {
      {"api_duration_ns", {"api_ns", 1}},       {"duration_ns", {"device_ns", 1}},
      {"rate_GBps", {"bytes_per_s", 1e9}},      {"rate_GiBps", {"bytes_per_s", 0x1p30}},
      {"map_rate", {"bytes_per_s", 1}},         {"bytes", {"bytes", 1}},
      {"bandwidth_GBps", {"bytes_per_s", 1e9}}, {"pct_of_512GBps", {"pct_of_peak", 1}}};
  static const std::map<std::string_view, std::string_view> transfers = {
      {"write", "copy h2d"},
      {"copy", "copy d2d"},
      {"map", "map d2h"},
      {"second", "map d2h nothing"}};
  const std::string_view subject = quantity.substr(0, quantity.find('_'));
  json row;
  if (subject == "scale" || subject == "gather")
    row = harness::kernel_named(report, subject)["traffic"]["hbm"];
  for (const json& transfer : report["transfers"]) {
    const std::string words = transfer.value("kind", "") + " " + transfer.value("direction", "") +
                              (transfer["moves_nothing"] ? " nothing" : "");
    if (transfers.contains(subject) && transfers.at(subject) == words) row = transfer;
  }
  if (row.is_null()) return total_in(report, quantity);
  const auto& [key, unit] = figures.at(quantity.substr(subject.size() + 1));
  return row[key].is_null() ? std::nullopt : std::optional(row[key].get<double>() / unit);
}

class TraceCorpus : public Traces {
 protected:
  // The report has neither single launches nor API calls, so these come from a stored profile.
  double queried(const std::string& file, const char* query) {
    return static_cast<double>(
        support::sqlite::Database::open_untrusted(exported(file, "profile", "run.memroof"))
            .query_integer(query));
  }

  std::optional<double> figure(const std::string& file, std::string_view quantity) {
    if (quantity == "api_calls") return queried(file, "SELECT count(*) FROM api_calls");
    if (quantity == "kernel_time_min_ms")
      return queried(file, "SELECT min(duration_ns) FROM launches") / 1e6;
    if (!reports_.contains(file)) reports_[file] = analyze_json({file});
    return reports_[file]["runs"][0]["source"] == "codexl" ? codexl_figure(reports_[file], quantity)
                                                           : total_in(reports_[file], quantity);
  }

  // Returns how many rows it compared.
  int check(const std::string& corpus, std::string_view prefix, double tolerance) {
    const std::string table = read_file(harness::corpus_path(corpus + "/expected.csv"));
    int compared = 0;
    for (const std::string_view line : support::split(support::trimmed(table), '\n')) {
      if (line.starts_with("file,") || !line.starts_with(prefix)) continue;
      const auto fields = support::split(support::trimmed(line), ',');
      const auto found = figure(harness::corpus_path(corpus) / fields[0], fields[1]);
      ++compared;
      if (fields[2].starts_with("un")) {  // "unknown" or "unavailable"
        EXPECT_EQ(found, std::nullopt) << line;
        continue;
      }
      const double expected = std::stod(std::string(fields[2]));
      EXPECT_NEAR(found.value_or(-1), expected,
                  fields[2].find('.') == std::string_view::npos ? 0 : tolerance * expected)
          << line;
    }
    return compared;
  }

 private:
  std::map<std::string, json> reports_;
};

TEST_F(TraceCorpus, EveryExpectedValueHolds) {
  REQUIRE_CORPUS();
  EXPECT_EQ(check("torch", "", 0), 80);
  EXPECT_EQ(check("nvidia-public", "nsys-", 0), 22);
  EXPECT_EQ(check("codexl", "", 1e-4), 46);
}

TEST_F(TraceCorpus, RanksAddUpAndEagerKernelsHaveOperators) {
  REQUIRE_CORPUS();
  const json ranks = analyze_json({harness::corpus_path("torch/multirank")});
  EXPECT_EQ(total_in(ranks, "kernel_count"), 1154 + 1104);
  EXPECT_EQ(ranks["processes"][1]["rank"], 1);
  for (const char* name : {"torch/h100-bert-small.json.gz", "torch/mi300x-bert-small.json.gz"}) {
    EXPECT_EQ(queried(harness::corpus_path(name),
                      "SELECT count(inputs) FROM launches JOIN operator_calls USING (correlation)"),
              60)
        << name;
  }
}

}  // namespace memroof::commands::traces_test
