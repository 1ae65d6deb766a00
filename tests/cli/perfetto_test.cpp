// `memroof export --format perfetto`.

#include <gmock/gmock.h>

#include <map>

#include "cli/trace_files.hpp"
#include "harness/analysis.hpp"

namespace memroof::cli::perfetto_test {

using harness::analyze_json;
using harness::read_file;
using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

class Perfetto : public TraceFiles {
 protected:
  json timeline(const std::string& input, const std::vector<std::string>& more = {}) {
    return json::parse(read_file(exported(input, "perfetto", "timeline.json", more)))
        .at("traceEvents");
  }
};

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

TEST_F(Perfetto, LinksCallsToWorkAndKeepsOverlappingKernelsApart) {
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

TEST_F(Perfetto, DrawsSampledAndCountedBandwidth) {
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

}  // namespace memroof::cli::perfetto_test
