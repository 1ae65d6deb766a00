#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace memroof::guest {

// Sizes the buffers lent to CUPTI. It keeps a buffer until all the work in it has ended, and a
// program may queue seconds of work, so a large one loses much in a crash. But each full buffer
// costs the launching thread some 75 us. So a buffer holds about what the GPU has lately finished
// in one or two write periods.
class BufferSizer {
 public:
  static constexpr std::size_t smallest_bytes = std::size_t{2} << 10;
  static constexpr std::size_t largest_bytes = std::size_t{512} << 10;

  [[nodiscard]] std::size_t next_bytes() const {
    const std::size_t lately = finished_before_ + finished_now_;
    return std::clamp(lately / smallest_bytes * smallest_bytes, smallest_bytes, largest_bytes);
  }

  void note_finished(std::size_t bytes) { finished_now_ += bytes; }
  void start_period() { finished_before_ = finished_now_.exchange(0); }

 private:
  std::atomic<std::size_t> finished_before_ = 0;
  std::atomic<std::size_t> finished_now_ = 0;
};

}  // namespace memroof::guest
