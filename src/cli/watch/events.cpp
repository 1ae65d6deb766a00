#include "cli/watch/events.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

namespace memroof::cli {

WatchEvents::WatchEvents() {
  sigset_t answered;
  sigemptyset(&answered);
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGTSTP, SIGWINCH}) {
    struct sigaction inherited{};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&answered, signal);  // respect nohup
  }
  sigprocmask(SIG_BLOCK, &answered, nullptr);
  signals_ = signalfd(-1, &answered, SFD_CLOEXEC);
  if (signals_ < 0) throw std::system_error(errno, std::generic_category(), "signalfd");
}

WatchEvents::~WatchEvents() { close(signals_); }

WatchEvents::Event WatchEvents::wait_until(std::chrono::steady_clock::time_point deadline,
                                           bool read_keys) const {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  std::array<pollfd, 2> sources{{{signals_, POLLIN}, {read_keys ? STDIN_FILENO : -1, POLLIN}}};
  if (poll(sources.data(), sources.size(), std::max(0, static_cast<int>(left.count()))) == 0) {
    return Event::time_up;
  }
  if (signalfd_siginfo info{}; sources[0].revents != 0 && read(signals_, &info, sizeof info) > 0) {
    if (info.ssi_signo == SIGWINCH) return Event::redraw;
    return info.ssi_signo == SIGTSTP ? Event::suspend : Event::quit;
  }
  char key = 0;
  const bool quits = sources[1].revents != 0 && (read(STDIN_FILENO, &key, 1) != 1 || key == 'q');
  return quits ? Event::quit : Event::redraw;
}

}  // namespace memroof::cli
