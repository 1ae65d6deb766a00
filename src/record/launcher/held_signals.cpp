#include "record/launcher/held_signals.hpp"

#include <unistd.h>

#include <initializer_list>

namespace memroof::record {
namespace {

struct InheritedSignals {
  sigset_t blocked{};
  sigset_t ignored{};
};

// As they were when signals were first held.
const InheritedSignals& inherited_signals() {
  static const InheritedSignals inherited = [] {
    InheritedSignals found;
    pthread_sigmask(SIG_BLOCK, nullptr, &found.blocked);
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction action{};
      sigaction(signal, nullptr, &action);
      if (action.sa_handler == SIG_IGN) sigaddset(&found.ignored, signal);
    }
    return found;
  }();
  return inherited;
}

void unblock(int signal) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, signal);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
}

}  // namespace

const sigset_t& held_signals() {
  static const sigset_t held = [] {
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGPIPE,
                             SIGALRM, SIGTERM, SIGXCPU, SIGXFSZ, SIGPWR}) {
      sigaddset(&set, signal);
    }
    for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) sigaddset(&set, signal);
    return set;
  }();
  return held;
}

sigset_t hold_signals() {
  inherited_signals();
  std::signal(SIGCHLD, SIG_DFL);  // were it ignored, the exit status would be discarded
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &held_signals(), &before);
  return before;
}

bool inherited_as_ignored(int signal) {
  return sigismember(&inherited_signals().ignored, signal) == 1;
}

void restore_inherited_signals() noexcept {
  for (int signal = 1; signal < NSIG; ++signal) {
    std::signal(signal, inherited_as_ignored(signal) ? SIG_IGN : SIG_DFL);
  }
  sigprocmask(SIG_SETMASK, &inherited_signals().blocked, nullptr);
}

void exit_on_signal(int exit_status) {
  static volatile std::sig_atomic_t status = 0;
  status = exit_status;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    if (inherited_as_ignored(signal)) continue;
    std::signal(signal, [](int) { _exit(status); });
    unblock(signal);
  }
}

void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  unblock(signal);
  std::raise(signal);
  _exit(128 + signal);  // the first process of a container cannot signal itself
}

}  // namespace memroof::record
