#include <gmock/gmock.h>

#include "harness/analysis.hpp"
#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"

namespace memroof::cli::export_test {

using harness::expect_refusal;
using harness::read_file;
using harness::run_memroof;
using testing::HasSubstr;

const std::string activity =
    "pid,kind,start_ns,end_ns,stream,bytes,name\n"
    "5,kernel,1798219719698370855,1798219719698380855,7,,_Z5scalePfi\n"
    "5,copy,1798219719698700001,1798219719698800001,7,268435456,h2d pinned\n"
    "6,kernel,1798219719698900001,1798219719698900002,7,,\"'=SUM(A1,B1)\"\n"
    "6,fill,1798219719699000002,1798219719699000003,9,64,memset\n";
const std::string samples =
    "start_ns,end_ns,dram__bytes_read.sum,dram__bytes_write.sum\n"
    "1798219719698370001,1798219719698390001,96000000,1024\n";

class Export : public testing::Test {
 protected:
  void SetUp() override {
    folder.write("in/activity.csv", activity);
    folder.write("in/samples.csv", samples);
  }

  [[nodiscard]] harness::Outcome convert(const std::string& input, const char* format,
                                         const char* output,
                                         const std::vector<std::string>& more = {}) const {
    std::vector<std::string> arguments = {"export", folder / input, "--format",
                                          format,   "-o",           folder / output};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return run_memroof(arguments);
  }

  harness::TempFolder folder;
};

TEST_F(Export, CsvThroughAProfileComesBackByteForByte) {
  ASSERT_EQ(convert("in", "profile", "a.memroof").status, 0);
  ASSERT_EQ(convert("a.memroof", "csv", "new/out").status, 0);
  EXPECT_EQ(read_file(folder / "new/out/activity.csv"), activity);
  EXPECT_EQ(read_file(folder / "new/out/samples.csv"), samples);
  EXPECT_EQ(harness::kernel_named(harness::analyze_json({folder / "new/out"}), "SUM").at("name"),
            "=SUM(A1,B1)");
}

TEST_F(Export, AProfileWithEveryFieldComesBackThroughCsv) {
  const std::string fixture = harness::source_path("tests/fixtures/format-1.memroof.gz");
  ASSERT_EQ(convert(fixture, "profile", "direct.memroof").status, 0);
  ASSERT_EQ(convert(fixture, "csv", "out").status, 0);
  ASSERT_EQ(convert("out", "profile", "through.memroof").status, 0);
  EXPECT_TRUE(read_file(folder / "direct.memroof") == read_file(folder / "through.memroof"));
}

TEST_F(Export, ReplacesNothingWithoutForceAndNeverAnInput) {
  ASSERT_EQ(convert("in", "csv", "out").status, 0);
  folder.write("out/samples-2.csv", read_file(folder / "out/samples.csv"));
  folder.write("out/notes.txt", "mine");
  folder.write("a.memroof", "mine");
  expect_refusal(convert("in", "csv", "out"), "activity.csv: already exists");
  expect_refusal(convert("in", "profile", "a.memroof"), "already exists");
  EXPECT_EQ(read_file(folder / "a.memroof"), "mine");

  EXPECT_EQ(convert("in", "csv", "out", {"--force"}).status, 0);
  EXPECT_FALSE(std::filesystem::exists(folder / "out/samples-2.csv"));
  EXPECT_EQ(read_file(folder / "out/notes.txt"), "mine");

  expect_refusal(convert("in", "csv", "in", {"--force"}), "is one of the inputs");
  expect_refusal(convert("in/activity.csv", "profile", "in/samples.csv", {"--force"}),
                 "is one of the inputs");
  EXPECT_EQ(read_file(folder / "in/samples.csv"), samples);
}

TEST_F(Export, AnUnwritableOutputGivesOneMessage) {
  expect_refusal(convert("in", "profile", "no/such/a.memroof"), "cannot be written");
  expect_refusal(convert("in", "csv", "in/activity.csv/out"), "cannot be made a folder");
}

TEST_F(Export, CombineDecidesWhetherInputsAddUp) {
  folder.write("again/activity.csv", activity);
  EXPECT_THAT(convert("in", "profile", "once.memroof", {folder / "again"}).err,
              HasSubstr("launches: 2,"));
  EXPECT_THAT(
      convert("in", "profile", "twice.memroof", {folder / "again", "--combine", "ranks"}).err,
      HasSubstr("launches: 4,"));
}

TEST_F(Export, AnEmptyCutOffOrForeignInputGivesOneMessageAndNoOutput) {
  ASSERT_EQ(convert("in", "profile", "whole.memroof").status, 0);
  std::string profile = read_file(folder / "whole.memroof");
  folder.write("empty.memroof", "");
  folder.write("cut.memroof", profile.substr(0, profile.size() / 2));
  folder.write("cut.csv", activity.substr(0, 70));
  folder.write("picture.png", "\x89PNG\r\n\x1a\n");
  folder.write("other.db", profile.replace(68, 4, "ELSE"));  // the application id
  const std::pair<const char*, const char*> cases[] = {
      {"missing", "No such file"},
      {"empty.memroof", "is empty"},
      {"cut.memroof", "cut off"},
      {"cut.csv", "cut off"},
      {"picture.png", "no format that memroof knows"},
      {"other.db", "no format that memroof knows"}};
  for (const auto& [input, cause] : cases) {
    expect_refusal(run_memroof({"analyze", folder / input}), cause);
    expect_refusal(convert(input, "profile", "out.memroof"), cause);
    EXPECT_FALSE(std::filesystem::exists(folder / "out.memroof"));
  }
}

}  // namespace memroof::cli::export_test
