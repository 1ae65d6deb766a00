#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "import/amd/totals.hpp"
#include "import/import.hpp"
#include "profile/store.hpp"
#include "support/error.hpp"
#include "support/sqlite.hpp"

namespace memroof::import::rocprofv3 {
namespace {

using amd::counter_total;
using amd::launch_times_ns;
using profile::Profile;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string counters_header =
    "Dispatch_Id,Agent_Id,Process_Id,Thread_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,"
    "Counter_Value,Start_Timestamp,End_Timestamp\n";
const std::string calls_header =
    "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n";
const std::string copies_header =
    "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_Timestamp,"
    "End_Timestamp\n";

// One run, which each test writes in the forms that it needs.
class Rocprofv3 : public testing::Test {
 protected:
  static std::string fixture(const std::string& name) {
    return harness::read_file(harness::source_path("tests/fixtures/rocprofv3/" + name));
  }

  std::filesystem::path write_json() {
    return folder.write("70_results.json", fixture("70_results.json"));
  }

  std::filesystem::path write_database(const std::string& change = "") {
    support::sqlite::Database::open_for_writing(folder / "70_results.db")
        .execute(fixture("70_results.sql") + change);
    return folder / "70_results.db";
  }

  void write_agents() {
    folder.write("70_agent_info.csv",
                 "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Num_Xcc,Name,Product_Name\n"
                 "0,0,CPU,64,1,Some CPU,Some CPU\n5,1,GPU,304,8,gfx942,AMD Instinct MI300X\n"
                 "6,2,GPU,104,1,gfx90a,AMD Instinct MI210\n");
  }

  void write_csv() {
    write_agents();
    folder.write("70_kernel_trace.csv",
                 "Kind,Agent_Id,Thread_Id,Dispatch_Id,Kernel_Name,Correlation_Id,Start_Timestamp,"
                 "End_Timestamp,LDS_Block_Size,VGPR_Count,Accum_VGPR_Count,Workgroup_Size_X,"
                 "Workgroup_Size_Y,Workgroup_Size_Z,Grid_Size_X,Grid_Size_Y,Grid_Size_Z\n"
                 "KERNEL_DISPATCH,Agent 1,70,1,\"copy(float*, int)\",3,13386742234005001,"
                 "13386742234011001,512,12,4,256,1,1,1024,1024,1\n");
    const auto counter = [](const std::string& reading) {
      return "1,Agent 1,70,70,1048576,\"copy(float*, int)\",256," + reading +
             ",13386742234005001,13386742234011001\n";
    };
    folder.write("70_counter_collection.csv",
                 counters_header + counter("SQ_WAVES,16384.000000") + counter("TCC_HIT_sum,65536"));
    folder.write("70_memory_copy_trace.csv",
                 copies_header +
                     "MEMORY_COPY,MEMORY_COPY_HOST_TO_DEVICE,Agent 0,Agent 1,2,13386742234001000,"
                     "13386742234003000\n");
    folder.write(
        "70_hip_api_trace.csv",
        calls_header + "HIP_RUNTIME_API,hipMemcpy,70,70,2,13386742234000500,13386742234003500\n");
    folder.write("70_marker_api_trace.csv",
                 calls_header +
                     "MARKER_CORE_API,step,70,70,1,13386742234000000,13386742234020000\n"
                     "MARKER_CORE_API,a mark,70,70,4,13386742234000100,13386742234000100\n");
  }

  static void expect_the_run(const Profile& profile, std::optional<std::uint64_t> copied_bytes) {
    ASSERT_THAT(launch_times_ns(profile), ElementsAre(6000));
    EXPECT_EQ(profile.launches[0].start_ns, 13386742234005001);  // odd, and past 2^53
    EXPECT_EQ(profile.kernels.at(0).name, "copy(float*, int)");
    const auto& shape = profile.shapes.at(profile.launches[0].shape);
    EXPECT_THAT(shape.grid, ElementsAre(4, 1024, 1));
    EXPECT_EQ(shape.shared_bytes, 512);
    EXPECT_EQ(shape.registers, 12 + 4);
    ASSERT_EQ(profile.devices.size(), 1);
    EXPECT_EQ(profile.devices[0].arch, "gfx942");
    EXPECT_EQ(profile.devices[0].properties.at("compute_units"), 304);
    ASSERT_EQ(profile.processes.size(), 1);
    EXPECT_EQ(profile.processes[0].pid, 70);
    EXPECT_EQ(profile.counter_tables.size(), 1);
    EXPECT_EQ(counter_total(profile, "SQ_WAVES"), 8000 + 8384);
    EXPECT_EQ(counter_total(profile, "TCC_HIT"), 65536);
    ASSERT_EQ(profile.transfers.size(), 1);
    EXPECT_EQ(profile.transfers[0].direction, Direction::h2d);
    EXPECT_EQ(profile.transfers[0].bytes, copied_bytes);
    ASSERT_EQ(profile.api_calls.size(), 1);
    EXPECT_EQ(profile.names[profile.api_calls[0].name], "hipMemcpy");
    EXPECT_EQ(profile.api_calls[0].correlation, profile.transfers[0].correlation);
    ASSERT_EQ(profile.ranges.size(), 1);
    EXPECT_EQ(profile.names[profile.ranges[0].name], "step");
  }

  harness::TempFolder folder;
};

TEST_F(Rocprofv3, ReadsCsvWhoseCopiesHaveNoSize) {
  write_csv();
  expect_the_run(read(folder.path()), std::nullopt);
}

TEST_F(Rocprofv3, ReadsJson) {
  const Profile profile = read(write_json());
  expect_the_run(profile, 65536);
  EXPECT_EQ(profile.devices.at(0).properties.at("l2_bytes"), 8 * 4096 * 1024);
  EXPECT_EQ(profile.runs.at(0).command, "copy");
}

TEST_F(Rocprofv3, ReadsRocpdButNotItsEnvironment) {
  const Profile profile = read(write_database());
  expect_the_run(profile, 65536);
  profile::save(profile, folder / "kept.memroof", support::Overwrite::refuse);
  EXPECT_THAT(harness::read_file(folder / "kept.memroof"), Not(HasSubstr("keep-me-private")));
}

TEST_F(Rocprofv3, ARunInEveryFormCountsOnceAndKeepsItsSizes) {
  write_csv();
  write_json();
  write_database();
  expect_the_run(read(folder.path()), 65536);
}

TEST_F(Rocprofv3, PassFoldersJoinThoughTheirProcessesDiffer) {
  folder.write("pmc_1/node1/70_counter_collection.csv",
               counters_header + "1,1,70,70,64,k,64,TCC_HIT_sum,9,100,150\n");
  folder.write("pmc_2/node1/85_counter_collection.csv",
               counters_header + "1,1,85,85,64,k,64,FETCH_SIZE,2.5,900,970\n");
  const Profile profile = read(folder.path());
  EXPECT_EQ(profile.launches.size(), 1);
  ASSERT_EQ(profile.counter_tables.size(), 2);
  EXPECT_THAT(profile.counter_tables[0].duration_ns, ElementsAre(50));
  EXPECT_THAT(profile.counter_tables[1].duration_ns, ElementsAre(70));
}

TEST_F(Rocprofv3, PassesInsideAWorkloadGetItsCeilings) {
  folder.write("roofline.csv", "device,HBMBw,L2Bw,LDSBw\n0,4200,25000,76000\n");
  folder.write("out/pmc_1/70_results.db", harness::read_file(write_database()));
  std::filesystem::remove(folder / "70_results.db");
  EXPECT_THAT(read(folder.path()).devices.at(0).ceilings, HasSubstr("roofline.csv"));
}

TEST_F(Rocprofv3, DispatchesThatTakeTurnsWithCountersAreNotPasses) {
  const Profile profile = read(folder.write(
      "70_counter_collection.csv", counters_header + "1,1,70,70,64,k,64,TCC_HIT_sum,9,100,150\n"
                                                     "2,1,70,70,64,k,64,SQ_WAVES,1,200,260\n"));
  EXPECT_THAT(launch_times_ns(profile), ElementsAre(50, 60));
}

TEST_F(Rocprofv3, ACopyBelongsToTheHipCallAroundItsHsaCall) {
  folder.write("70_hip_api_trace.csv",
               calls_header + "HIP_RUNTIME_API,hipMemcpy,70,70,5,100,900\n");
  folder.write("70_hsa_api_trace.csv",
               calls_header + "HSA_AMD_EXT_API,hsa_amd_memory_async_copy,70,70,8,200,210\n");
  folder.write("70_memory_copy_trace.csv",
               copies_header + "MEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,1,0,8,300,800\n");
  const Profile profile = read(folder.path());
  EXPECT_EQ(profile.api_calls.size(), 1);
  EXPECT_EQ(profile.transfers.at(0).correlation, 5);
}

TEST_F(Rocprofv3, ACopyBetweenTwoGpusIsPeerToPeerUnderAnyNumbering) {
  write_agents();
  for (const std::string agents : {"1,2", "Agent 1,Agent 2", "GPU 0,GPU 1"}) {
    const Profile profile =
        read(folder.write("70_memory_copy_trace.csv",
                          fmt::format("{}MEMORY_COPY,MEMORY_COPY_DEVICE_TO_DEVICE,{},8,300,800\n",
                                      copies_header, agents)));
    const auto& copy = profile.transfers.at(0);
    EXPECT_EQ(copy.direction, Direction::p2p);
    EXPECT_EQ(profile.devices.at(copy.device).arch, "gfx942");
    EXPECT_EQ(profile.devices.at(copy.peer_device).arch, "gfx90a");
  }
}

TEST_F(Rocprofv3, ARowOfTotalsIsNoCopy) {
  const auto file = folder.write("copies.csv", copies_header + "Total,,,,,600,1600\n");
  EXPECT_THAT([&] { read(file); }, ThrowsMessage<support::UserError>(HasSubstr("copies.csv:2")));
}

TEST_F(Rocprofv3, JsonCutAnywhereIsRefusedByName) {
  const std::string whole = fixture("70_results.json");
  for (std::size_t size = 30; size + 2 < whole.size(); size += 97) {
    EXPECT_THAT([&] { read(folder.write("cut.json", whole.substr(0, size))); },
                ThrowsMessage<support::UserError>(HasSubstr("cut.json")));
  }
}

TEST_F(Rocprofv3, AnotherRocpdSchemaIsRefusedWithARemedy) {
  EXPECT_THAT([&] { read(write_database("UPDATE rocpd_metadata SET value = '4.0.0';")); },
              ThrowsMessage<support::UserError>(HasSubstr("rocpd convert")));
}

}  // namespace
}  // namespace memroof::import::rocprofv3
