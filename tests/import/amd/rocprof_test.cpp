#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "import/amd/totals.hpp"
#include "import/import.hpp"
#include "support/sqlite.hpp"

namespace memroof::import::rocprof {
namespace {

using amd::counter_total;
using amd::launch_times_ns;
using profile::Profile;
using testing::ElementsAre;

constexpr std::string_view rocminfo_text = R"(HSA System Attributes
HSA Agents
Agent 1
  Name:                    Some CPU
  Node:                    0
Agent 2
  Name:                    gfx90a
  Marketing Name:          AMD Instinct MI210
  Node:                    1
  Cache Info:
    L2:                      8192(0x2000) KB
  Chip ID:                 29711(0x740f)
  Compute Unit:            104
    ISA 1
      Name:                    amdgcn-amd-amdhsa--gfx90a
)";

// The copy's clock runs ahead of the calls', as in real traces.
constexpr std::string_view trace_json = R"json({"traceEvents":[{}
,{"ph":"X","name":"hipMemcpy","pid":"2","tid":"7","ts":"10","args":{"BeginNs":"10000","EndNs":"19000",
  "pid":"7","tid":"7","args":"( dst(0x1) src(0x2) sizeBytes(4096) kind(1))"}}
,{"ph":"X","name":"hipModuleLaunchKernel","pid":"2","tid":"7","ts":"20","args":{"BeginNs":"20000",
  "EndNs":"24000","pid":"7","tid":"7",
  "args":"( gridDimX(5) gridDimY(2) gridDimZ(1) blockDimX(64) blockDimY(1) blockDimZ(1))"}}
,{"ph":"X","name":"CopyHostToDevice","pid":"1","tid":"0","ts":"5","args":{"BeginNs":"5000",
  "EndNs":"8000","dev-id":"1","pid":"7","tid":"7"}}
,{"ph":"X","name":"scale","pid":"7","tid":"1","ts":"30","args":{"BeginNs":"30100","EndNs":"30600",
  "dev-id":"1","pid":"7","tid":"7"}}
,{"ts":22,"ph":"s","id":1,"pid":2,"tid":7},{"ts":30,"ph":"t","id":1,"pid":7,"tid":1}
],"otherData":{"Agent2.Name":"gfx90a","Agent2.Node":"1"}})json";

constexpr std::string_view trace_sql = R"sql(
CREATE TABLE HIP ("BeginNs", "EndNs", "pid", "tid", "Name", "args", "Index");
CREATE TABLE OPS ("BeginNs", "EndNs", "dev-id", "Name", "pid", "tid", "Index");
CREATE TABLE COPY ("BeginNs", "EndNs", "dev-id", "Name", "pid", "tid", "Index");
INSERT INTO HIP VALUES (10000, 19000, 7, 7, 'hipMemcpy', '( dst(0x1) sizeBytes(4096) kind(1))', 3),
  (20000, 24000, 7, 7, 'hipModuleLaunchKernel',
   '( gridDimX(5) gridDimY(2) gridDimZ(1) blockDimX(64) blockDimY(1) blockDimZ(1))', 9);
INSERT INTO OPS VALUES (30100, 30600, 1, 'scale', 7, 7, 9), (31000, 31100, 1, 'Marker', 7, 7, 11);
INSERT INTO COPY VALUES (5000, 6000, 1, 'CopyHostToDevice', 7, 7, 3),
  (7000, 8000, 1, 'CopyHostToDevice', 7, 7, 3);
)sql";

TEST(Rocprof, JoinsACounterRunToATimingRunAndFindsTheGpu) {
  const harness::TempFolder folder;
  folder.write("results.sysinfo.txt", rocminfo_text);
  folder.write("results.csv",
               "Index,KernelName,gpu-id,pid,grd,wgr,BeginNs,EndNs\n"
               "0,init.kd,1,10,512,256,1000,1040\n1,step.kd,1,10,512,256,2000,2070\n");
  folder.write("traffic.csv",
               "Index,KernelName,gpu-id,pid,grd,wgr,obj,FetchSize,MemUnitBusy\n"
               "0,init.kd,1,11,512,256,0x7f,1.5000000000,3\n1,step.kd,1,11,512,256,0x7f,8,90\n");
  const Profile profile = read(folder.path());
  EXPECT_THAT(launch_times_ns(profile), ElementsAre(40, 70));
  EXPECT_EQ(counter_total(profile, "FETCH_SIZE", 0), 1.5);
  EXPECT_EQ(counter_total(profile, "MemUnitBusy", 1), 90);
  for (const Profile& each : {profile, read(folder / "traffic.csv")}) {
    ASSERT_EQ(each.devices.size(), 1);
    EXPECT_EQ(each.devices[0].name, "AMD Instinct MI210");
    EXPECT_EQ(each.devices[0].arch, "gfx90a");
    EXPECT_EQ(each.devices[0].properties.at("l2_bytes"), 8 << 20);
  }
}

TEST(Rocprof, ReadsBothHeadersOfTheSecondVersion) {
  for (const std::string sizes : {"Grid_Size,Workgroup_Size,LDS_Per_Workgroup", "GRD,WGR,LDS"}) {
    const harness::TempFolder folder;
    const Profile profile = read(
        folder.write("results_a.csv", "Dispatch_ID,GPU_ID,Queue_Index," + sizes +
                                          ",Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES\n"
                                          "1,4,0,1024,128,512,k (.kd),100,160,16.000000\n\n"
                                          "2,5,1,1024,128,512,k (.kd),200,270,16.000000\n\n"));
    EXPECT_THAT(launch_times_ns(profile), ElementsAre(60, 70));
    EXPECT_EQ(profile.devices.size(), 2);
    EXPECT_THAT(profile.counter_tables.at(0).counters, ElementsAre("SQ_WAVES"));
    EXPECT_EQ(profile.shapes.at(0).grid[0], 8);
    EXPECT_EQ(profile.shapes.at(0).shared_bytes, 512);
  }
}

TEST(Rocprof, ATraceGivesTheSameAsJsonAsDatabaseAndAsBoth) {
  const harness::TempFolder folder;
  folder.write("results.json", trace_json);
  support::sqlite::Database::open_for_writing(folder / "results.db")
      .execute(std::string(trace_sql));
  for (const auto& input : {folder / "results.json", folder / "results.db", folder.path()}) {
    SCOPED_TRACE(input);
    const Profile profile = read(input);
    EXPECT_THAT(launch_times_ns(profile), ElementsAre(500));
    EXPECT_THAT(profile.shapes.at(0).grid, ElementsAre(5, 2, 1));
    ASSERT_EQ(profile.transfers.size(), 1);
    EXPECT_EQ(profile.transfers[0].direction, Direction::h2d);
    EXPECT_EQ(profile.transfers[0].bytes, 4096);
    EXPECT_EQ(profile.transfers[0].duration_ns(), 3000);
    ASSERT_EQ(profile.api_calls.size(), 2);
    EXPECT_EQ(profile.transfers[0].correlation, profile.api_calls[0].correlation);
  }
  EXPECT_EQ(read(folder / "results.json").devices.at(0).arch, "gfx90a");
}

}  // namespace
}  // namespace memroof::import::rocprof
