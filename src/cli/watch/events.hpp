#pragma once

#include <chrono>
#include <cstdint>

namespace memroof::cli {

// The signals and keys that `watch` answers. Make it before any thread starts: it blocks those
// signals, so that none can end the program while the terminal is taken over.
class WatchEvents {
 public:
  enum class Event : std::uint8_t { time_up, redraw, suspend, quit };

  WatchEvents();
  WatchEvents(const WatchEvents&) = delete;
  WatchEvents& operator=(const WatchEvents&) = delete;
  ~WatchEvents();

  [[nodiscard]] Event wait_until(std::chrono::steady_clock::time_point deadline,
                                 bool read_keys) const;

 private:
  int signals_ = -1;
};

}  // namespace memroof::cli
