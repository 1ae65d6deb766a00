#include <gmock/gmock.h>

#include <filesystem>
#include <sstream>

#include "harness/files.hpp"
#include "harness/program.hpp"

namespace memroof::model::tutorials_test {

using testing::HasSubstr;

// In a page's console blocks, each line of output must be printed by the command above it.
// Returns the number of commands.
int check_console_blocks(const std::filesystem::path& page) {
  std::istringstream lines(harness::read_file(page));
  harness::Outcome outcome;
  int commands = 0;
  bool in_console = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      in_console = line == "```console";
    } else if (in_console && line.starts_with("$ ")) {
      outcome =
          harness::run({"sh", "-c", R"(cd "$1" && PATH="$2:$PATH" && )" + line.substr(2), "sh",
                        harness::source_path(""), harness::memroof_program().parent_path()});
      EXPECT_EQ(outcome.status, 0) << line << outcome.err;
      ++commands;
    } else if (in_console && line != "...") {
      EXPECT_THAT(outcome.out, HasSubstr(line + "\n")) << page;
    }
  }
  return commands;
}

TEST(Tutorials, ShowWhatTheirCommandsPrint) {
  int commands = check_console_blocks(harness::source_path("README.md"));
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(harness::source_path("docs"))) {
    if (entry.path().extension() == ".md") commands += check_console_blocks(entry.path());
  }
  EXPECT_GE(commands, 10);
}

}  // namespace memroof::model::tutorials_test
