// What `analyze` and `export` make of small PyTorch, Nsight Systems and CodeXL files.

#include <gmock/gmock.h>

#include "cli/trace_files.hpp"
#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"
#include "support/sqlite.hpp"

namespace memroof::cli::traces_test {

using harness::analyze_json;
using harness::read_file;
using harness::run_memroof;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

// `expected` is an object of JSON pointers and their values.
void expect_values(const json& report, const char* expected) {
  const json values = json::parse(expected);
  for (const auto& [pointer, value] : values.items())
    EXPECT_EQ(report.at(json::json_pointer(pointer)), value) << pointer;
}

class Traces : public TraceFiles {
 protected:
  std::string nsys_export() {
    const auto path = folder / "run.sqlite";
    support::sqlite::Database::open_for_writing(folder.write("run.sqlite", ""))
        .execute(read_file(fixture("nsys.sql")));
    return path;
  }

  std::string changed(const std::string& name, std::string_view from, std::string_view to) {
    std::string text = read_file(fixture(name));
    return folder.write(name, text.replace(text.find(from), from.size(), to));
  }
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
  refused(changed("nsys-stats.csv", "1000,3,", "1000,3000000000000,"),
          "too large or small to be true");
  refused(changed("nsys-stats.csv", "8.500,2", "8.500,3"), "different captures");
  refused(folder.write("run.nsys-rep", "NVIDIA Tegra Profiler Report"),
          "nsys export --type sqlite");
}

}  // namespace memroof::cli::traces_test
