#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "harness/user_error.hpp"
#include "import/import.hpp"

namespace memroof::import::exchange_test {

using harness::dump;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string header = "pid,kind,start_ns,end_ns,stream,bytes,name\n";
const std::string activity =
    header +
    "5,kernel,1798219719698370855,1798219719698656294,7,,_Z5scalePfi\n"
    "5,copy,1798219719698700001,1798219719698800001,7,268435456,h2d pinned\n"
    "6,fill,1798219719698800002,1798219719698800003,9,,memset\n"
    "5,kernel,1798219719698900001,1798219719698900002,7,,_Z5scalePfi\n";
const std::string samples =
    "start_ns,end_ns,dram__bytes_read.sum,dram__bytes_write.sum\n"
    "1798219719698370001,1798219719698390001,96000000,1024\n"
    "1798219719698390001,1798219719698410001,0,256\n";

profile::Profile read_folder(const std::string& activity_text,
                             const std::string& samples_text = samples) {
  const harness::TempFolder folder;
  folder.write("activity.csv", activity_text);
  folder.write("samples.csv", samples_text);
  return read(folder.path());
}

std::string error_for(const std::string& activity_text, const std::string& samples_text = samples) {
  return harness::user_error_of([&] { read_folder(activity_text, samples_text); });
}

TEST(Exchange, ReadsKernelsCopiesFillsAndSamples) {
  const auto profile = read_folder(activity);
  ASSERT_EQ(profile.launches.size(), 2);
  EXPECT_EQ(profile.launches[0].duration_ns(), 285439);
  EXPECT_EQ(profile.launches[1].dispatch, 1);
  EXPECT_EQ(profile.runs.at(0).clock_origin_ns, 1798219719698370855);
  EXPECT_EQ(profile.kernels.at(0).name, "scale(float*, int)");
  EXPECT_EQ(profile.kernels.at(0).mangled_name, "_Z5scalePfi");
  ASSERT_EQ(profile.transfers.size(), 2);
  EXPECT_EQ(profile.transfers[0].direction, Direction::h2d);
  EXPECT_EQ(profile.transfers[0].host_memory, profile::HostMemory::pinned);
  EXPECT_EQ(profile.transfers[0].bytes, 268435456);
  EXPECT_EQ(profile.transfers[1].kind, profile::TransferKind::fill);
  EXPECT_EQ(profile.transfers[1].bytes, std::nullopt);
  EXPECT_EQ(profile.processes.at(profile.transfers[1].process).pid, 6);
  EXPECT_THAT(profile.sample_series.at(0).values, ElementsAre(96e6, 1024, 0, 256));
  EXPECT_THAT(profile.notes, testing::IsEmpty());
}

TEST(Exchange, ASpreadsheetsCopyGivesTheSameProfile) {
  const auto saved = read_folder(
      "Run of Monday;;;;;;\r\nName;Kind;PID;Start ns;End ns;Stream;Bytes;Remark\r\n"
      "_Z5scalePfi;KERNEL;5;1798219719698900001;1798219719698900002;7;;late\r\n"
      "H2D Pinned;Copy;5;1798219719698700001;1798219719698800001;7;268.435.456;\r\n;;;;;;;\r\n"
      "memset;fill;6;1798219719698800002;1798219719698800003;9;;\r\n"
      "_Z5scalePfi;kernel;5;1798219719698370855;1798219719698656294;7;;\r\n",
      ";START_NS;END_NS;DRAM__BYTES_READ.SUM;DRAM__BYTES_WRITE.SUM;Remark\n"
      "1;1798219719698390001;1798219719698410001;0;256;idle\n"
      "0;1798219719698370001;1798219719698390001;96.000.000;1.024;\n"
      "0;1798219719698370001;1798219719698390001;96.000.000;1.024;\n");
  EXPECT_EQ(dump(saved), dump(read_folder(activity)));
}

TEST(Exchange, OneNamedFileBringsItsCompanion) {
  const harness::TempFolder folder;
  const auto named = folder.write("a-activity.csv", activity);
  folder.write("a-samples.csv", samples);
  folder.write("b-activity.csv", header + "1,kernel,1,2,7,,other\n");
  folder.write("b-samples.csv", "start_ns,end_ns,x__y.sum\n1,2,3\n");
  EXPECT_EQ(dump(read(named)), dump(read_folder(activity)));
}

TEST(Exchange, ASampleWithAMissingCountIsAGapAndNotIdle) {
  const auto profile = read_folder(
      activity, "start_ns,end_ns,a__b.sum,never__collected\n0,10,5,\n10,30,,\n30,40,7,\n");
  EXPECT_THAT(profile.sample_series.at(0).start_ns, ElementsAre(0, 30));
  EXPECT_THAT(profile.sample_series.at(0).counters, ElementsAre("a__b.sum"));
  EXPECT_EQ(profile.losses.at(0).id, "rows-skipped");
  EXPECT_EQ(profile.losses.at(0).time_ns, 20);
}

TEST(Exchange, ImpossibleRowsAreNamed) {
  EXPECT_THAT(error_for(header + "1,kernel,9,5,7,,k\n"),
              HasSubstr("activity.csv:2: the row runs from 9 to 5"));
  EXPECT_THAT(error_for(header + "1,sleep,1,5,7,,k\n"), HasSubstr("the kind 'sleep' is not"));
  EXPECT_THAT(error_for(header + "1,copy,1,5,7,-4,d2d\n"), HasSubstr("-4 in column bytes"));
  EXPECT_THAT(error_for("pid,start_ns,end_ns,name\n1,1,5,k\n"), HasSubstr("no column 'kind'"));
  EXPECT_THAT(error_for(activity, "start_ns,end_ns,a__b\n0,10,-1\n"),
              HasSubstr("samples.csv:2: the count -1"));
  EXPECT_THAT(error_for(activity, "start_ns,end_ns,a__b\n0,10,1\n5,15,1\n"),
              HasSubstr("0 and 5 ns overlap"));
}

TEST(Exchange, ASampleMayStartEarlyWhereAClockWasCorrected) {
  const auto profile = read_folder(activity, "start_ns,end_ns,a__b\n0,40000,1\n39914,79914,1\n");
  EXPECT_EQ(profile.sample_series.at(0).size(), 2);
}

TEST(Exchange, TimesThatASpreadsheetRoundedAreRefused) {
  EXPECT_THAT(error_for(header + "1,kernel,1.79822E+18,1.79822E+18,7,,k\n"),
              HasSubstr("lost its last digits"));
  EXPECT_THAT(error_for(header + "1,kernel,1798219719698370000,1798219719698370000,7,,k\n"),
              HasSubstr("rounded to 10 us"));
}

TEST(Exchange, AnEmptyFileOfThePairIsReported) {
  EXPECT_THAT(error_for(""), HasSubstr("activity.csv: no line names"));
  EXPECT_THAT(error_for(header), HasSubstr("activity.csv: the table has no rows"));
  EXPECT_THAT(error_for(activity, ""), HasSubstr("samples.csv: no line names"));
}

// A cut at the end of a row cannot be told from a shorter run.
TEST(Exchange, ACutWithinARowNeverPassesInSilence) {
  const auto is_noticed = [](const std::string& activity_text, const std::string& samples_text) {
    return error_for(activity_text, samples_text) != harness::no_error ||
           !read_folder(activity_text, samples_text).notes.empty();
  };
  for (std::size_t size = 1; size < activity.size(); ++size) {
    EXPECT_TRUE(activity[size - 1] == '\n' || is_noticed(activity.substr(0, size), samples))
        << size;
  }
  for (std::size_t size = 1; size < samples.size(); ++size) {
    EXPECT_TRUE(samples[size - 1] == '\n' || is_noticed(activity, samples.substr(0, size))) << size;
  }
  EXPECT_THAT(error_for(activity.substr(0, activity.size() - 3)),
              HasSubstr("activity.csv:5: the file is cut off"));
}

}  // namespace memroof::import::exchange_test
