#include "import/formats/nsys/report.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "import/formats/nsys/database.hpp"
#include "support/scratch_folder.hpp"
#include "support/text.hpp"
#include "support/text_file.hpp"

namespace memroof::import::nsys {

bool is_report(const InputFile& file) {
  return (file.name.ends_with(".nsys-rep") || file.name.ends_with(".qdrep")) &&
         !file.head.empty() && support::why_not_plain_text(file.head).empty();
}

profile::Profile read_report(const std::filesystem::path& report) {
  const support::ScratchFolder folder;
  const auto database = folder.path() / "export.sqlite";
  const auto log = folder.path() / "log";
  std::vector<std::string> words{"nsys", "export", "--type=sqlite", "--output=" + database.string(),
                                 std::filesystem::absolute(report)};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                   S_IRUSR | S_IWUSR);
  pid_t exporter = 0;
  const int error_number =
      posix_spawnp(&exporter, "nsys", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error_number != 0) {
    throw NothingMeasured(
        report,
        "only Nsight Systems can open its reports, and nsys is not on the PATH. Install it, or "
        "convert the report where it is, with 'nsys export --type sqlite REPORT'.");
  }
  int status = 0;
  while (waitpid(exporter, &status, 0) < 0 && errno == EINTR) {
  }
  if (status != 0 || !std::filesystem::exists(database)) {
    throw NothingMeasured(report, fmt::format("nsys could not export it, as happens if nsys is "
                                              "older than the report. It said: {:.400}",
                                              support::trimmed(support::head_of(log))));
  }
  return read_export(database);
}

}  // namespace memroof::import::nsys
