#include "record/launcher/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <optional>

#include "record/launcher/descriptor.hpp"
#include "record/launcher/held_signals.hpp"
#include "record/launcher/signal_witness.hpp"
#include "support/install_paths.hpp"
#include "support/messages.hpp"
#include "support/text.hpp"

namespace memroof::record {
namespace {

std::string start_failure(const std::string& program, int error_number) {
  const char* remedy =
      error_number == ENOENT
          ? "Check its spelling, or give its path (./name for one in this folder)."
          : "Check that it is a program for this machine, and executable (chmod +x).";
  return fmt::format("cannot run '{}': {}. {}", program, support::error_text(error_number), remedy);
}

// 0, or why the file cannot be run.
int obstacle_to_running(const std::filesystem::path& file) {
  if (access(file.c_str(), X_OK) != 0) return errno == ENOTDIR ? ENOENT : errno;
  return std::filesystem::is_directory(file) ? EISDIR : 0;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!added.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (auto& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Returns an errno value, and only if it fails.
int become_program(char* const* arguments, char* const* environment, int output) noexcept {
  restore_inherited_signals();
  if (output >= 0) dup2(output, STDOUT_FILENO);
  execvpe(arguments[0], arguments, environment);
  return errno;
}

// posix_spawn can neither leave SIGCHLD ignored nor run a script that has no #! line, and fork
// would copy the driver's state.
pid_t start_process(char* const* arguments, char* const* environment, int output) {
  volatile int error_number = 0;
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions): see above
  if (child == 0) {
    error_number = become_program(arguments, environment, output);
    _exit(EXIT_FAILURE);
  }
  if (child < 0) throw StartError(arguments[0], errno);
  if (error_number == 0) return child;
  waitpid(child, nullptr, 0);
  throw StartError(arguments[0], error_number);
}

pid_t spawn(const Invocation& invocation) {
  Descriptor output;
  if (const auto& file = invocation.standard_output; !file.empty()) {
    output = Descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!output) throw support::UserError(file, support::error_text(errno));
  }
  auto arguments = invocation.command;
  auto environment = environment_with(invocation.environment);
  return start_process(null_terminated(arguments).data(), null_terminated(environment).data(),
                       output.get());
}

void let_go_of_input_and_output() {
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) dup2(nothing.get(), stream);
}

std::optional<siginfo_t> waiting_signal() {
  const timespec no_wait{};
  siginfo_t signal{};
  if (sigtimedwait(&held_signals(), &signal, &no_wait) < 0) return std::nullopt;
  return signal;
}

bool is_from_keyboard(const siginfo_t& signal) {
  return signal.si_code == SI_KERNEL && (signal.si_signo == SIGINT || signal.si_signo == SIGQUIT);
}

Ending ending_of(int wait_status, bool keyboard_used) {
  if (WIFEXITED(wait_status)) return {WEXITSTATUS(wait_status)};
  const int signal = WTERMSIG(wait_status);
  // The shell would have said so, but it sees only our status.
  if (signal != SIGINT && signal != SIGPIPE) {
    support::tell(fmt::format("The program ended on signal {} ({}{}).", signal, strsignal(signal),
                              WCOREDUMP(wait_status) ? ", core dumped" : ""));
  }
  return {128 + signal, keyboard_used && signal == SIGINT};
}

}  // namespace

StartError::StartError(const std::string& program, int error_number)
    : UserError(start_failure(program, error_number)),
      exit_status_(error_number == ENOENT ? 127 : 126) {}

std::filesystem::path find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    if (const int obstacle = obstacle_to_running(name)) throw StartError(name, obstacle);
    return name;
  }
  const char* search_path = std::getenv("PATH");
  int obstacle = ENOENT;
  for (const auto folder : support::split(search_path ? search_path : "/bin:/usr/bin", ':')) {
    auto file = std::filesystem::path(folder.empty() ? "." : folder) / name;
    const int found = obstacle_to_running(file);
    if (found == 0) return file;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored)) obstacle = found;
  }
  throw StartError(name, obstacle);
}

void restart_with(std::vector<std::string> arguments) {
  execv(support::own_executable().c_str(), null_terminated(arguments).data());
}

void close_descriptors_from(posix_spawn_file_actions_t& actions, int lowest) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int number = std::stoi(entry.path().filename());
    if (number >= lowest) posix_spawn_file_actions_addclose(&actions, number);
  }
}

void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);  // the lowest number
  }
}

ChildRunner::ChildRunner() : earlier_mask_(hold_signals()) {}

ChildRunner::~ChildRunner() {
  // A signal still pending was meant for the program, and must not cost the user the profile.
  while (waiting_signal()) {
  }
  pthread_sigmask(SIG_SETMASK, &earlier_mask_, nullptr);
}

bool ChildRunner::take(const siginfo_t& signal) {
  const int number = signal.si_signo;
  // Our own writes and CPU time cause some.
  const bool about_us =
      number == SIGCHLD || (signal.si_code == SI_KERNEL ? number == SIGXCPU || number == SIGXFSZ
                                                        : signal.si_pid == getpid());
  if (about_us) return false;
  if (diverted_.contains(number)) {
    diverted_.at(number)();
    return false;
  }
  const bool asks_for_stop =
      number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
  interrupted_ = interrupted_ || (asks_for_stop && !inherited_as_ignored(number));
  keyboard_used_ = keyboard_used_ || is_from_keyboard(signal);
  return true;
}

Ending ChildRunner::run(const Invocation& invocation) {
  // Whoever sent these, the program was not there to get them.
  std::vector<int> early;
  while (const auto signal = waiting_signal()) {
    if (take(*signal)) early.push_back(signal->si_signo);
  }
  const pid_t child = spawn(invocation);
  for (const int signal : early) kill(child, signal);
  if (invocation.takes_our_streams) let_go_of_input_and_output();

  SignalWitness witness;
  const auto answer = [&](const siginfo_t& signal) {
    if (signal.si_signo == SIGCHLD) witness.replace_if_killed_alone();
    if (!take(signal)) return;
    const bool for_whole_job = witness.also_got(signal.si_signo) || is_from_keyboard(signal);
    // A program such as `timeout` leaves our process group, which alone it would have led.
    const bool has_it = signal.si_pid == child || (for_whole_job && getpgid(child) == getpgrp());
    if (!has_it) kill(child, signal.si_signo);
  };
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (siginfo_t signal{}; sigwaitinfo(&held_signals(), &signal) > 0) answer(signal);
  }
  while (const auto signal = waiting_signal()) take(*signal);
  return ending_of(status, keyboard_used_);
}

}  // namespace memroof::record
