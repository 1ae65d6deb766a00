#include <gmock/gmock.h>

#include <sstream>

#include "harness/files.hpp"
#include "harness/program.hpp"

namespace memroof::model::tutorials_test {

using testing::HasSubstr;

// In a tutorial's console blocks, each line of output must be printed by the command above it.
TEST(Tutorials, ShowWhatTheirCommandsPrint) {
  for (const char* page : {"docs/guide/stencil.md", "docs/guide/gemm.md"}) {
    std::istringstream lines(harness::read_file(harness::source_path(page)));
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
    EXPECT_GE(commands, 3) << page;
  }
}

}  // namespace memroof::model::tutorials_test
