#pragma once

#include <spawn.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/error.hpp"

namespace memroof::record {

// The program did not start. Its status is the one that `env` gives: 126, or 127 if not found.
class StartError : public support::UserError {
 public:
  StartError(const std::string& program, int error_number);
  [[nodiscard]] int exit_status() const { return exit_status_; }

 private:
  int exit_status_;
};

// The file that a shell would run for this name. Throws StartError.
std::filesystem::path find_program(const std::string& name);

// Replaces this process with a new run of memroof. Returns only if that fails.
void restart_with(std::vector<std::string> arguments);

// Files that we open must not take the numbers of closed standard streams, where messages would
// land in them. A program that we start finds those streams still closed.
void reserve_standard_streams();

// As posix_spawn_file_actions_addclosefrom_np, which glibc has only from 2.34.
void close_descriptors_from(posix_spawn_file_actions_t& actions, int lowest);

struct Invocation {
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;  // added to ours
  std::filesystem::path standard_output;           // a file to take it; if empty, it is ours
  // We let go of standard input and output, so that a pipe ends when the program closes it.
  bool takes_our_streams = false;
};

struct Ending {
  int status = 0;  // the program's, or 128 + the signal that killed it
  // Ctrl-C killed it. A shell stops its script or loop only if we then die of SIGINT too.
  bool by_keyboard = false;
};

// Runs programs in the launcher's place: while this exists, signals that would end the launcher go
// to the program instead. Make it before starting any thread, since threads inherit the signal
// mask.
class ChildRunner {
 public:
  ChildRunner();
  ChildRunner(const ChildRunner&) = delete;
  ChildRunner& operator=(const ChildRunner&) = delete;
  ~ChildRunner();

  // Waits for the program. Throws StartError.
  Ending run(const Invocation& invocation);

  // Has run() call `action` for SIGUSR1 or SIGUSR2, in place of passing the signal on.
  void divert(int signal, std::function<void()> action) { diverted_[signal] = std::move(action); }

  // Whether the user has asked, with a signal, for the work to stop.
  [[nodiscard]] bool interrupted() const { return interrupted_; }

 private:
  // Returns whether the signal is meant for the program.
  bool take(const siginfo_t& signal);

  sigset_t earlier_mask_;
  std::map<int, std::function<void()>> diverted_;
  bool interrupted_ = false;
  bool keyboard_used_ = false;
};

}  // namespace memroof::record
