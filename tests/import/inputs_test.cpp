// How files are found, recognised and opened, whatever their format.

#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/profiles.hpp"
#include "harness/program.hpp"
#include "harness/user_error.hpp"
#include "import/database_file.hpp"
#include "import/import.hpp"

namespace memroof::import::inputs_test {

using testing::HasSubstr;

constexpr const char* one_kernel =
    "pid,kind,start_ns,end_ns,stream,bytes,name\n1,kernel,10,30,7,,scale\n";

class Inputs : public testing::Test {
 protected:
  [[nodiscard]] static std::string error_for(const std::filesystem::path& input) {
    return harness::user_error_of([&] { read(input); });
  }
  [[nodiscard]] static std::string gzipped(const std::string& content) {
    const harness::TempFolder scratch;
    return harness::run({"gzip", "-c", scratch.write("plain", content)}).out;
  }

  harness::TempFolder folder;
};

TEST_F(Inputs, GoesByContentAtAnyDepthAndPassesOverTheRest) {
  folder.write("a/b/trace.txt", gzipped(one_kernel));
  folder.write("a/notes.csv", "name,size\nx,1\n");
  folder.write("a/b/._trace.txt", one_kernel);
  folder.write("empty", "");
  folder.write("program", std::string("\x7f"
                                      "ELF\0\0",
                                      6));
  std::filesystem::create_directory_symlink(folder.path(), folder / "a/loop");
  const auto profile = read(folder.path());
  EXPECT_EQ(profile.launches.size(), 1);
  EXPECT_THAT(profile.notes, testing::IsEmpty());
}

TEST_F(Inputs, WarnsOfWhatTheUserMayExpectToBeRead) {
  const auto file = folder.write("activity.csv", one_kernel);
  folder.write("rank1/activity.csv", "PK\x03\x04");
  EXPECT_THAT(read(folder.path()).notes.at(0).text,
              HasSubstr("rank1/activity.csv: the file is a workbook"));
  std::filesystem::create_directory(file.string() + ".spool");
  EXPECT_THAT(harness::note_ids(read(file)), testing::ElementsAre("newer-recording"));
  EXPECT_THAT(error_for(folder.write("book.xlsx", "PK\x03\x04")),
              HasSubstr("Save the sheet as CSV"));
}

TEST_F(Inputs, WorkWithImpossibleTimesIsKeptUntimedAndCounted) {
  const auto profile = read(folder.write(
      "activity.csv", std::string(one_kernel) + "1,kernel,40,9223372036854775807,7,,scale\n"));
  EXPECT_EQ(profile.launches.at(0).duration_ns(), 20);
  EXPECT_FALSE(profile.launches.at(1).timed());
  EXPECT_EQ(profile.losses.at(0).id, "times-unusable");
}

TEST_F(Inputs, AFileCountsOnceHoweverOftenItIsReached) {
  const std::vector inputs = {folder.write("activity.csv", one_kernel),
                              folder.write("activity.csv.gz", gzipped(one_kernel)), folder.path(),
                              folder / "./activity.csv"};
  const auto profile = read(inputs);
  EXPECT_EQ(profile.launches.size(), 1);
  EXPECT_THAT(profile.notes, testing::IsEmpty());
}

TEST_F(Inputs, SaysWhyAnInputIsOfNoUse) {
  EXPECT_THAT(error_for(folder.path()), HasSubstr("holds no file that memroof knows"));
  EXPECT_THAT(error_for(folder / "missing"), HasSubstr("missing: cannot be read: No such file"));
  EXPECT_THAT(error_for(folder.write("empty.csv", "")), HasSubstr("empty.csv: the file is empty"));
  EXPECT_THAT(error_for(folder.write("other.csv", "a,b\n1,2\n")),
              HasSubstr("in no format that memroof knows"));
  EXPECT_THAT(error_for(folder.write("wide.csv", std::string("\xff\xfe\0\xdcI\0", 6))),
              HasSubstr("UTF-16"));
  EXPECT_THAT(error_for(folder.write("r.ncu-rep", "NVR")), HasSubstr("does not begin as a report"));
}

TEST_F(Inputs, ACutOffOrDamagedGzipFileIsAnError) {
  std::string rows = one_kernel;
  for (int i = 100; i < 900; ++i) rows += "1,kernel," + std::to_string(i) + ",999,7,,scale\n";
  std::string packed = gzipped(rows);
  for (const std::size_t size : {std::size_t{12}, packed.size() / 2, packed.size() - 1}) {
    EXPECT_THAT(error_for(folder.write("activity.csv.gz", packed.substr(0, size))),
                HasSubstr("gzipped file is cut off"))
        << size;
  }
  packed[packed.size() - 6] ^= 1;  // in the checksum
  EXPECT_THAT(error_for(folder.write("activity.csv.gz", packed)),
              HasSubstr("gzipped file is damaged"));
}

TEST_F(Inputs, TheFirstProfileFormatStaysReadable) {
  const auto stored =
      read(harness::source_path("tests/fixtures/format-1.memroof.gz"), {.keep_arguments = true});
  EXPECT_EQ(harness::dump(stored), harness::dump(harness::profile_with_every_field()));
}

TEST_F(Inputs, ADatabaseIsReadWithItsWriteAheadLogAndLeftAlone) {
  const auto writer = support::sqlite::Database::open_for_writing(folder / "live.db");
  writer.execute("PRAGMA journal_mode = WAL; CREATE TABLE t (x); INSERT INTO t VALUES (42)");
  const auto before = harness::read_file(folder / "live.db");
  EXPECT_EQ(open_database(folder / "live.db").query_integer("SELECT x FROM t"), 42);
  EXPECT_EQ(harness::read_file(folder / "live.db"), before);
}

}  // namespace memroof::import::inputs_test
