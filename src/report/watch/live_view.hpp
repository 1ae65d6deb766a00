#pragma once

// The terminal view of `watch`. docs/guide/watch.md shows it.

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

#include "monitor/reading.hpp"
#include "report/terminal/style.hpp"

namespace memroof::report::watch {

struct ScreenSize {
  std::size_t columns = 80;
  std::size_t rows = 24;
};

// One GPU's latest reading, and the shares of its peaks in earlier ones.
struct Watched {
  monitor::Reading latest;
  std::array<std::deque<std::optional<double>>, 3> history_pct;  // memory, PCIe in, PCIe out
};

class LiveView {
 public:
  LiveView(std::string title, Style style) : title_(std::move(title)), style_(style) {}

  // One reading for each GPU, always in the same order.
  void add(std::span<const monitor::Reading> readings);

  // At most `size.rows` lines: a block for each GPU if they fit, else a line for each. In a narrow
  // window a line may be too long, and is meant to be cut off.
  [[nodiscard]] std::vector<std::string> draw(ScreenSize size) const;

 private:
  std::string title_;
  Style style_;
  std::vector<Watched> gpus_;
};

}  // namespace memroof::report::watch
