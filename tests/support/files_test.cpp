#include "harness/files.hpp"

#include <gmock/gmock.h>

#include "harness/user_error.hpp"
#include "support/demangle.hpp"
#include "support/pending_file.hpp"
#include "support/spreadsheet.hpp"
#include "support/sqlite.hpp"

namespace memroof::support::files_test {

using harness::user_error_of;
using testing::HasSubstr;

TEST(PendingFile, LeavesNothingUnlessCommitted) {
  const harness::TempFolder folder;
  {
    const PendingFile file(folder / "out", Overwrite::refuse);
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(PendingFile, KeepsAFileThatAppearedMeanwhile) {
  const harness::TempFolder folder;
  PendingFile file(folder / "out", Overwrite::refuse);
  const auto theirs = folder.write("out", "theirs");
  EXPECT_THAT(user_error_of([&] { file.commit(); }), HasSubstr("already exists"));
  EXPECT_EQ(harness::read_file(theirs), "theirs");
}

TEST(PendingFile, FailsAtOnceWhereItCannotWrite) {
  const harness::TempFolder folder;
  const auto error_for = [](const std::filesystem::path& path) {
    return user_error_of([&] { const PendingFile file(path, Overwrite::replace); });
  };
  EXPECT_THAT(error_for(folder / "no/such"), HasSubstr("cannot be written: No such file"));
  EXPECT_THAT(error_for(folder.path()), HasSubstr("is not a plain file"));
}

TEST(Sqlite, AnUntrustedFileIsNotWrittenAndItsViewsCannotRunForever) {
  const harness::TempFolder folder;
  sqlite::Database::open_for_writing(folder / "db")
      .execute(
          "PRAGMA journal_mode = WAL; CREATE TABLE t (Size); INSERT INTO t VALUES "
          "(9007199254740993);"
          "CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) "
          "SELECT i FROM n");
  const auto database = sqlite::Database::open_untrusted(folder / "db");
  EXPECT_EQ(database.query_integer("SELECT size FROM t"), 9007199254740993);
  EXPECT_TRUE(database.has_table("T") && database.has_column("t", "size"));
  EXPECT_FALSE(database.has_table("u") || database.has_column("t", "other"));
  EXPECT_NE(user_error_of([&] { database.execute("DELETE FROM t"); }), harness::no_error);
  EXPECT_NE(user_error_of([&] { database.execute("SELECT count(*) FROM endless"); }),
            harness::no_error);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(Spreadsheet, FormulasStayTextAndComeBack) {
  EXPECT_EQ(text_cell("copy"), "copy");
  EXPECT_EQ(text_cell("f(a, \"b\")"), "\"f(a, \"\"b\"\")\"");
  EXPECT_EQ(text_cell("=1+1"), "'=1+1");
  EXPECT_EQ(text_cell("@A1,B1"), "\"'@A1,B1\"");
  for (const char* text : {"=1", "'=1", "''-1", "'quoted'", "'", ""})
    EXPECT_EQ(cell_text(text_cell(text)), text);
}

TEST(Demangle, ChangesOnlySymbols) {
  EXPECT_EQ(demangled("_Z5scalePfi"), "scale(float*, int)");
  EXPECT_EQ(demangled("f"), "f");
  EXPECT_EQ(demangled("_Z5sca"), "_Z5sca");
}

}  // namespace memroof::support::files_test
