#include "harness/program.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "harness/files.hpp"

namespace memroof::harness {

std::filesystem::path memroof_program() { return MEMROOF_PROGRAM; }

bool memroof_is_sanitized() {
#ifdef __SANITIZE_ADDRESS__
  return true;
#else
  return false;
#endif
}

Outcome run(const std::vector<std::string>& command, const Environment& environment) {
  const TempFolder folder;
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const auto& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);

  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    setenv("XDG_CACHE_HOME", folder.path().c_str(), 1);
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    if (chdir(folder.path().c_str()) == 0 && std::freopen("/dev/null", "r", stdin) != nullptr &&
        std::freopen(".out", "w", stdout) != nullptr &&
        std::freopen(".err", "w", stderr) != nullptr) {
      execvp(argv[0], argv.data());
    }
    _exit(127);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          read_file(folder / ".out"), read_file(folder / ".err")};
}

Outcome run_memroof(std::vector<std::string> arguments, const Environment& environment) {
  arguments.insert(arguments.begin(), memroof_program());
  return run(arguments, environment);
}

}  // namespace memroof::harness
