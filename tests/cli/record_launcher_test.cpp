// What `record` does around any program, with or without a GPU.

#include <gmock/gmock.h>

#include "harness/files.hpp"
#include "harness/program.hpp"
#include "harness/refusal.hpp"

namespace memroof::cli {
namespace {

class RecordLauncher : public testing::Test {
 protected:
  [[nodiscard]] harness::Outcome record(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"record", "-o", profile});
    return harness::run_memroof(arguments);
  }

  void expect_refusal(const harness::Outcome& outcome, int status, const std::string& words) const {
    harness::expect_refusal(outcome, words, status);
    EXPECT_FALSE(std::filesystem::exists(profile + ".spool"));
  }

  const harness::TempFolder folder;
  const std::string profile = folder / "run.memroof";
};

TEST_F(RecordLauncher, LeavesOutputAndExitStatusToTheProgram) {
  const auto outcome = record({"--", "sh", "-c", "echo \"$1\" $2; exit 7", "sh", "a  b", "--help"});
  EXPECT_EQ(outcome.out, "a  b --help\n");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_TRUE(std::filesystem::exists(profile));
  EXPECT_FALSE(std::filesystem::exists(profile + ".spool"));
}

TEST_F(RecordLauncher, OptionsAfterTheProgramsNameAreTheProgramsOwn) {
  EXPECT_EQ(record({"echo", "-o", "x", "--mode", "[a,b]", "", "--", "c"}).out,
            "-o x --mode [a,b]  -- c\n");
}

TEST_F(RecordLauncher, PassesOnASignalAndKeepsTheProfile) {
  const auto outcome = record({"--", "sh", "-c", "(kill -TERM $PPID; :); exec sleep 60"});
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_TRUE(std::filesystem::exists(profile));
}

TEST_F(RecordLauncher, AMissingProgramIs127) {
  expect_refusal(record({"--", "no-such-program"}), 127, "cannot run 'no-such-program'");
  EXPECT_FALSE(std::filesystem::exists(profile));
}

TEST_F(RecordLauncher, AProgramThatCannotRunIs126) {
  expect_refusal(record({"--", folder.write("plain", "text")}), 126, "chmod +x");
  expect_refusal(record({"--", folder.path()}), 126, "directory");
}

TEST_F(RecordLauncher, AnUnwritableOutputStopsBeforeTheProgramRuns) {
  const auto outcome =
      harness::run_memroof({"record", "-o", folder / "absent/run.memroof", "--", "echo", "ran"});
  expect_refusal(outcome, 125, "absent/run.memroof");
}

TEST_F(RecordLauncher, ReplacesAProfileOnlyWhenAsked) {
  folder.write("run.memroof", "precious");
  expect_refusal(record({"--", "echo", "ran"}), 125, "--force");
  EXPECT_EQ(harness::read_file(profile), "precious");
  EXPECT_EQ(record({"--force", "--", "true"}).status, 0);
  EXPECT_THAT(harness::read_file(profile), testing::StartsWith("SQLite format 3"));
}

TEST_F(RecordLauncher, KeepsTheSpoolsOfAKilledRecordingEvenWithForce) {
  const auto kept = folder.write("run.memroof.spool/run.spool", "precious");
  EXPECT_EQ(record({"--force", "--", "true"}).status, 125);
  EXPECT_EQ(harness::read_file(kept), "precious");
}

TEST_F(RecordLauncher, TheDefaultNameIsTheFirstFreeOne) {
  const auto outcome =
      harness::run({"sh", "-c", "\"$0\" record true && \"$0\" record true && LC_ALL=C ls",
                    harness::memroof_program()});
  EXPECT_EQ(outcome.out, "true-2.memroof\ntrue.memroof\n");
}

TEST_F(RecordLauncher, BadOptionsAre125) {
  expect_refusal(record({}), 125, "PROGRAM");
  expect_refusal(record({"--mode", "fast", "--", "true"}), 125, "fast");
  expect_refusal(record({"--interval", "20", "--", "true"}), 125, "50us");
  expect_refusal(record({"--count", "2", "--", "true"}), 125, "--mode exact");
  expect_refusal(record({"--mode", "exact", "--count", "-1", "--", "true"}), 125, "--count");
  expect_refusal(record({"--mode", "exact", "--kernel", "k\\d", "--", "true"}), 125, "[0-9]");
  expect_refusal(record({"--kernel", "k(", "--", "true"}), 125, "regular expression");
}

}  // namespace
}  // namespace memroof::cli
