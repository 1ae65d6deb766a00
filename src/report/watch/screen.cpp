#include "report/watch/screen.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace memroof::report::watch {

bool Screen::possible() {
  const char* kind = std::getenv("TERM");
  return isatty(STDOUT_FILENO) == 1 && kind != nullptr && std::string_view(kind) != "dumb";
}

ScreenSize Screen::size() {
  winsize window{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col == 0) return {};
  return {window.ws_col, window.ws_row};
}

Screen::Screen() {
  // Changing the keyboard's mode from the background, as under `timeout`, would stop us.
  if (termios mode{}; tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &mode) == 0) {
    keyboard_before_ = mode;
    mode.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  }
  // The other screen, no cursor, and no wrapping.
  std::cout << "\x1b[?1049h\x1b[?25l\x1b[?7l" << std::flush;
}

Screen::~Screen() {
  std::cout << "\x1b[?7h\x1b[?25h\x1b[?1049l" << std::flush;
  if (keyboard_before_) tcsetattr(STDIN_FILENO, TCSANOW, &*keyboard_before_);
}

// Each row is replaced in place, since clearing the whole screen flickers.
void Screen::show(const std::vector<std::string>& lines) {
  std::string frame;
  for (std::size_t row = 0, rows = size().rows; row < rows; ++row) {
    frame += fmt::format("\x1b[{}H\x1b[K{}", row + 1, row < lines.size() ? lines[row] : "");
  }
  std::cout << frame << std::flush;
}

}  // namespace memroof::report::watch
