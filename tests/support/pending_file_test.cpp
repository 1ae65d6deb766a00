#include "support/pending_file.hpp"

#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/user_error.hpp"

namespace memroof::support::pending_file_test {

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

}  // namespace memroof::support::pending_file_test
