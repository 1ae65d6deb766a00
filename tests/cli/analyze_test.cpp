#include <gmock/gmock.h>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"

namespace memroof::cli::analyze_tests {

using harness::analyze_json;
using harness::ids_in;
using harness::kernel_named;
using harness::run_memroof;
using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

std::string recording(const std::string& name) {
  return harness::source_path("tests/fixtures/h200/" + name);
}

const json& decode_report() {
  static const json report = analyze_json({recording("decode-graph-20us"), "--device", "h200"});
  return report;
}

// Every null lies under a key that the nearest "unknown", or failing that the kernel's, explains.
void expect_reasons(const json& value, const std::string& path, json reasons) {
  if (value.is_array()) {
    for (const auto& element : value) expect_reasons(element, path, reasons);
  } else if (value.is_object()) {
    const bool has_reasons = value.contains("unknown");
    if (has_reasons) reasons.update(value["unknown"]);
    for (const auto& [key, part] : value.items()) {
      // These have a meaning of their own for null, or a reason beside it.
      if (key == "speed_of_light" || key == "memory_chart" || key == "findings" ||
          key == "advice" || key.ends_with("error_bytes"))
        continue;
      expect_reasons(part,
                     has_reasons || path.empty() ? key : std::string(path).append(".").append(key),
                     reasons);
    }
  } else if (value.is_null()) {
    EXPECT_FALSE(reasons.value(path, "").empty()) << path;
  }
}

void expect_keys(const json& object, std::initializer_list<const char*> keys) {
  for (const char* key : keys) EXPECT_TRUE(object.contains(key)) << key;
}

TEST(Analyze, JsonHasEveryPromisedKey) {
  const json report = analyze_json({recording("known-hbm-20us"), "--device", "h200"});
  EXPECT_EQ(report["schema"], 1);
  expect_keys(report,
              {"devices", "processes", "kernels", "transfers", "steps", "losses", "warnings"});
  expect_keys(report["devices"][0], {"id", "name", "arch", "hbm_peak_bytes_per_s", "peak_source",
                                     "window_ns", "busy_ns", "hbm", "unattributed"});
  expect_keys(report["processes"][0], {"id", "pid", "host", "rank", "hbm"});
  const json& kernel = report["kernels"][0];
  expect_keys(kernel, {"id", "name", "mangled_name", "device", "calls", "time_ns", "shapes",
                       "unknown", "bound", "speed_of_light", "findings"});
  expect_keys(kernel["traffic"], {"hbm", "l2", "l1", "lds"});
  expect_keys(kernel["traffic"]["hbm"],
              {"read_bytes", "write_bytes", "bytes", "bytes_per_s", "pct_of_peak", "pct_of_ceiling",
               "method", "coverage_pct", "read_error_bytes", "write_error_bytes"});
  expect_keys(kernel["flops"], {"total", "fp64", "fp32", "fp16", "matrix", "method"});
  expect_keys(kernel["intensity"], {"hbm", "l2", "l1"});
  expect_keys(kernel["efficiency"],
              {"needed_bytes", "effective_bytes_per_s", "traffic_reduction_pct",
               "speedup_from_traffic", "speedup_from_saturation"});
  expect_keys(report["transfers"][0],
              {"direction", "device", "process", "host_memory", "link", "count", "bytes",
               "device_ns", "api_ns", "bytes_per_s", "pct_of_link"});
}

TEST(Analyze, EveryNullHasAReason) {
  const harness::TempFolder trace;
  trace.write("activity.csv",
              "pid,kind,start_ns,end_ns,stream,bytes,name,graph,correlation\n"
              "1,kernel,1000,90000,7,,scale,1,1\n1,copy,90000,91000,7,,h2d,0,2\n");
  for (const json& report : {decode_report(), analyze_json({trace.path()}),
                             analyze_json({recording("known-levels-200us")}),
                             analyze_json({recording("ncu-known-warm-raw.csv.gz")})}) {
    for (const char* part : {"devices", "processes", "kernels", "transfers", "fills", "steps"}) {
      expect_reasons(report[part], "", json::object());
    }
  }
}

TEST(Analyze, DecodingReadsItsWeightsAndCacheOnceAStep) {
  const json& device = decode_report()["devices"][0];
  constexpr double bytes = 100 * 4'026'531'840.0;
  EXPECT_NEAR(device["hbm"]["read_bytes"], bytes, 0.01 * bytes);
  EXPECT_NEAR(device["hbm"]["pct_of_peak"], 66, 1.5);  // NVML's DRAM_BW_UTIL gave 66.4

  double in_parts = device["unattributed"]["read_bytes"];
  for (const auto& kernel : decode_report()["kernels"]) {
    in_parts += kernel["traffic"]["hbm"]["read_bytes"].get<double>();
  }
  EXPECT_NEAR(in_parts, device["hbm"]["read_bytes"], 0.001 * bytes);
  EXPECT_THAT(decode_report()["warnings"], testing::IsEmpty());
}

TEST(Analyze, AFilterDoesNotChangeAKernelsNumbers) {
  const json alone =
      analyze_json({recording("decode-graph-20us"), "--device", "h200", "--kernel", "64x8_64x16"});
  ASSERT_EQ(alone["kernels"].size(), 1);
  EXPECT_EQ(alone["kernels"][0]["traffic"], kernel_named(decode_report(), "64x8_64x16")["traffic"]);
}

TEST(Analyze, TimeFiltersSplitTheRunWithoutLoss) {
  double bytes = 0;
  for (const char* side : {"--from", "--to"}) {
    const json half =
        analyze_json({recording("decode-graph-20us"), "--device", "h200", side, "60ms"});
    bytes += kernel_named(half, "256x8")["traffic"]["hbm"]["read_bytes"].get<double>();
  }
  EXPECT_NEAR(bytes, kernel_named(decode_report(), "256x8")["traffic"]["hbm"]["read_bytes"], 1e3);
}

TEST(Analyze, LostSamplesAreWarnedOf) {
  const json report = analyze_json({recording("decode-graph-lost-samples"), "--device", "h200"});
  EXPECT_THAT(ids_in(report["warnings"]), Contains("samples-lost"));
  EXPECT_NEAR(report["losses"][0]["time_ns"], 23.1e6, 0.1e6);
}

TEST(Analyze, TwoDecodersOnOneGpuGetTheirOwnBytesAndAWarningOfPreemption) {
  REQUIRE_CORPUS();
  const auto report = analyze_json({harness::corpus_path("h200/decode-two-processes")});
  ASSERT_EQ(report["processes"].size(), 2);
  for (const auto& process : report["processes"]) {
    const double truth = (process["pid"] == 1 ? 1501 : 751) * 4'026'531'840.0;
    EXPECT_NEAR(process["hbm"]["read_bytes"], truth, 0.05 * truth);
  }
  EXPECT_THAT(ids_in(report["warnings"]), Contains("preemption"));
}

TEST(Analyze, WithoutADeviceTheRateIsGivenAndTheRemedyNamed) {
  const auto outcome = run_memroof({"analyze", recording("known-hbm-20us")});
  EXPECT_THAT(outcome.out, testing::ContainsRegex("^HBM bandwidth: [0-9,]+ GB/s"));
  EXPECT_THAT(outcome.out, HasSubstr("--device"));
  EXPECT_THAT(outcome.out, HasSubstr("not HBM bandwidth"));
  const json device =
      analyze_json({recording("known-hbm-20us"), "--peak-bandwidth", "5TB/s"})["devices"][0];
  EXPECT_EQ(device["hbm_peak_bytes_per_s"], 5e12);
  EXPECT_EQ(device["peak_source"], "declared");
}

TEST(Analyze, CeilingsStandBesideThePeak) {
  const harness::TempFolder folder;
  const auto ceilings =
      folder.write("ceilings.json", R"({"format": "memroof-ceilings", "version": 1,
      "levels": [{"level": "hbm", "bytes_per_s": {"value": 4.5e12, "low": 4.4e12, "high": 4.6e12}}]})");
  const json report =
      analyze_json({recording("known-hbm-20us"), "--device", "h200", "--ceilings", ceilings});
  const json& hbm = kernel_named(report, "copy_1g")["traffic"]["hbm"];
  EXPECT_NEAR(hbm["pct_of_ceiling"], hbm["bytes_per_s"].get<double>() / 4.5e10, 1e-6);
  EXPECT_NEAR(hbm["pct_of_peak"], 89, 1.5);
}

TEST(Analyze, WritesAFileButNeverOverItsInput) {
  const harness::TempFolder folder;
  const std::string rows =
      "pid,kind,start_ns,end_ns,stream,bytes,name\n1,kernel,0,9000,7,,caf\xe9\n";
  const auto input = folder.write("activity.csv", rows);
  const auto written = run_memroof({"analyze", input, "-o", folder / "report.json"});
  EXPECT_EQ(written.status, 0) << written.err;
  EXPECT_EQ(written.out, "");
  EXPECT_EQ(json::parse(harness::read_file(folder / "report.json"))["kernels"][0]["time_ns"], 9000);
  EXPECT_EQ(run_memroof({"analyze", input, "-o", input}).status, 2);
  EXPECT_EQ(harness::read_file(input), rows);
}

TEST(Analyze, BadOptionsGiveOneMessageAndStatusTwo) {
  const std::vector<std::array<std::string, 3>> cases{
      {"--kernel", "no_such", "matches no kernel"},
      {"--kernel", "(", "regular expression"},
      {"--dispatch", "999", "matches no launch"},
      {"--dispatch", "-1", "--dispatch"},
      {"--range", "step", "no NVTX"},
      {"--from", "soon", "--from: 'soon' is not a time"},
      {"--from", "100", "no work runs"},
      {"--device", "h9000", "h200"},
      {"--peak-bandwidth", "4800", "4800GB/s"},
      {"--format", "xml", "--format"},
      {"--ceilings", "absent.json", "absent.json"},
      {"-o", "absent/report.txt", "absent/report.txt"}};
  for (const auto& [option, value, message] : cases) {
    harness::expect_refusal(run_memroof({"analyze", recording("known-hbm-20us"), option, value}),
                            message);
  }
}

}  // namespace memroof::cli::analyze_tests
