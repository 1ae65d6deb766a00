#include "record/launcher/signal_witness.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "record/launcher/child.hpp"

namespace memroof::record {
namespace {

// Slurm and systemd signal a job's processes one after another.
void let_the_sender_finish() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

}  // namespace

bool SignalWitness::also_got(int signal) {
  let_the_sender_finish();
  const bool got_it = dismiss() == signal;
  start();
  return got_it;
}

void SignalWitness::replace_if_killed_alone() {
  siginfo_t end{};
  if (pid_ != 0) waitid(P_PID, static_cast<id_t>(pid_), &end, WEXITED | WNOHANG | WNOWAIT);
  if (end.si_code != CLD_KILLED) return;
  let_the_sender_finish();
  sigset_t pending;
  sigpending(&pending);
  if (sigismember(&pending, end.si_status) == 1) return;
  dismiss();
  start();
}

void SignalWitness::start() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const Descriptor its_end(ends[0]);
  input_ = Descriptor(ends[1]);

  sigset_t all;
  sigfillset(&all);
  sigset_t dumping_core;
  sigemptyset(&dumping_core);
  for (const int signal : {SIGQUIT, SIGABRT, SIGXCPU, SIGXFSZ}) sigaddset(&dumping_core, signal);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &dumping_core);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  close_descriptors_from(actions, STDERR_FILENO);
  std::string name = "cat";
  const std::array<char*, 2> arguments{name.data(), nullptr};
  const std::array<char*, 1> environment{};
  if (posix_spawn(&pid_, "/bin/cat", &actions, &attributes, arguments.data(), environment.data()) !=
      0) {
    pid_ = 0;
  }
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
}

// A signal that is already on its way ends it before the end of its input does.
int SignalWitness::dismiss() {
  input_ = Descriptor();
  if (pid_ == 0) return 0;
  kill(pid_, SIGCONT);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

}  // namespace memroof::record
