#pragma once

// What an analysis says of the distinct bytes that work touched. Bytes are totals over the calls
// that have a footprint.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/table.hpp"

namespace memroof::analysis {

struct BufferUse {
  profile::Id buffer = 0;  // its position in Result::buffers
  std::string name;
  double read_bytes = 0;
  double write_bytes = 0;
  std::optional<double> requested_read_bytes;  // in sectors, however often each was asked for

  [[nodiscard]] std::optional<double> times_read() const {
    return requested_read_bytes && read_bytes > 0
               ? std::optional(*requested_read_bytes / read_bytes)
               : std::nullopt;
  }
};

// The loads, or the stores, of one line of a kernel.
struct LineUse {
  std::string file;  // empty without line information
  std::uint32_t line = 0;
  bool written = false;
  std::optional<profile::Id> buffer;
  double asked_bytes = 0;
  double sector_bytes = 0;

  [[nodiscard]] double used_pct() const {
    return sector_bytes > asked_bytes ? 100 * asked_bytes / sector_bytes : 100;
  }
  // "softmax.py:15"
  [[nodiscard]] std::string place() const {
    return file.empty() ? "" : file.substr(file.rfind('/') + 1) + ':' + std::to_string(line);
  }
};

struct FootprintResult {
  std::uint64_t calls = 0;
  double read_bytes = 0;
  double write_bytes = 0;
  std::vector<BufferUse> buffers;  // the largest first
  std::vector<LineUse> lines;      // in the order of the source
};

}  // namespace memroof::analysis
