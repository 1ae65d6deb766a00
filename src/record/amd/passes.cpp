#include "record/amd/passes.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "support/pattern.hpp"
#include "support/units.hpp"

namespace memroof::record::amd {
namespace {

bool holds_a_file(const std::filesystem::path& folder) {
  std::error_code absent;
  return std::ranges::any_of(std::filesystem::recursive_directory_iterator(folder, absent),
                             [](const auto& entry) { return entry.is_regular_file(); });
}

std::map<std::string, std::string> rocprofv3_environment(const std::filesystem::path& folder) {
  std::map<std::string, std::string> environment{
      // Its scratch files have guessable names, and would go to the current folder, often /tmp.
      {"ROCPROF_TMPDIR", folder},
      // It would replace the program's handlers of SIGINT and SIGTERM, and then kill the program.
      {"ROCPROF_SIGNAL_HANDLERS", "0"}};
  std::erase_if(environment, [](const auto& entry) { return std::getenv(entry.first.c_str()); });
  // Under one fixed name, the program's processes would overwrite each other's results.
  constexpr const char* file_name = "ROCPROF_OUTPUT_FILE_NAME";
  if (std::getenv(file_name) != nullptr) environment[file_name] = "%hostname%/%pid%";
  return environment;
}

}  // namespace

void check(const LaunchChoice& launches) {
  const support::Pattern well_formed(launches.kernel);
  if (support::Pattern(R"((^|[^\\])\(\?[^:])").found_in(launches.kernel)) {
    throw support::UserError(
        fmt::format("--kernel '{}' has a flag or a named group, which rocprofv3 does not take. "
                    "Write [Gg]emm for (?i)gemm.",
                    launches.kernel));
  }
  // rocprofv3 lists every number of the range, in 32 bits, for every kernel that is loaded.
  constexpr std::uint64_t most_counted = 10'000;
  constexpr std::uint64_t most_skipped = 1'000'000'000;
  if (launches.count && (*launches.count > most_counted || launches.skip > most_skipped)) {
    throw support::UserError(
        fmt::format("On AMD, --count goes up to {} and --skip to {}. Leave both out to count every "
                    "launch.",
                    support::format_count(most_counted), support::format_count(most_skipped)));
  }
}

std::vector<std::string> rocprofv3_arguments(const Pass& pass, const LaunchChoice& launches,
                                             const std::filesystem::path& output_folder) {
  // Of the forms that every release writes, only JSON has the sizes of copies. CSV is far smaller.
  std::vector<std::string> arguments = {"-d", output_folder, "--output-format",
                                        pass.traces ? "json" : "csv"};
  if (pass.traces) {
    arguments.insert(arguments.end(), {"--kernel-trace", "--memory-copy-trace",
                                       "--hip-runtime-trace", "--marker-trace"});
  }
  if (pass.counters.empty()) return arguments;
  // One word, so that an expression may begin with a dash.
  if (!launches.kernel.empty()) arguments.push_back("--kernel-include-regex=" + launches.kernel);
  if (launches.count) {
    arguments.emplace_back("--kernel-iteration-range");  // from 1, with both ends included
    arguments.push_back(fmt::format("[{}-{}]", launches.skip + 1, launches.skip + *launches.count));
  }
  arguments.emplace_back("--pmc");
  arguments.insert(arguments.end(), pass.counters.begin(), pass.counters.end());
  return arguments;
}

PassRunner::PassRunner(std::filesystem::path rocprofv3, Invocation program, LaunchChoice launches,
                       const std::filesystem::path& folder)
    : rocprofv3_(std::move(rocprofv3)),
      program_(std::move(program)),
      launches_(std::move(launches)),
      folder_(std::filesystem::absolute(folder)),  // the program may change its directory
      input_start_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {
  if (support::Pattern(R"(%[a-zA-Z]|\{\w+\})").found_in(folder_.string())) {
    throw support::UserError(folder_,
                             "rocprofv3 would take the % or the braces for a placeholder. Choose "
                             "another place with -o.");
  }
  program_.environment.merge(rocprofv3_environment(folder_));
}

bool PassRunner::run(const Pass& pass) {
  const auto output = folder_ / fmt::format("pass_{}", outputs_.size() + 1);
  Invocation wrapped = program_;
  if (pass.traces) wrapped.environment.merge(tracing_environment_);
  wrapped.command = rocprofv3_arguments(pass, launches_, output);
  wrapped.command.insert(wrapped.command.begin(), rocprofv3_);
  wrapped.command.emplace_back("--");
  wrapped.command.insert(wrapped.command.end(), program_.command.begin(), program_.command.end());

  // Every pass must do the same work, so each reads a redirected file from the same place.
  if (input_start_ >= 0) lseek(STDIN_FILENO, input_start_, SEEK_SET);
  const Ending ending = children_.run(wrapped);
  if (ending_.status == 0) ending_ = ending;
  if (!holds_a_file(output)) return false;
  outputs_.push_back(output);
  const bool killed = ending.status > 128 && ending.status < 128 + NSIG;
  return !killed && !children_.interrupted();
}

}  // namespace memroof::record::amd
