#include "support/sqlite.hpp"

#include <gtest/gtest.h>

#include "harness/files.hpp"
#include "harness/user_error.hpp"

namespace memroof::support::sqlite_test {

using harness::user_error_of;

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

}  // namespace memroof::support::sqlite_test
