#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spool/writer.hpp"

namespace memroof::record {

// Writes one device's samples to the spool folder. A run of idle samples becomes one long sample
// with their sums, so idle time costs almost no space and still differs from a gap.
class SampleLog {
 public:
  SampleLog(const std::filesystem::path& folder, std::uint32_t device,
            const std::vector<std::string>& counters);

  void add(std::int64_t start_ns, std::int64_t end_ns, std::span<const double> counts);
  void warn_of_stop(const std::exception& cause);
  void close_idle_stretch();
  void flush();
  void finish();

 private:
  std::uint32_t device_;
  spool::File file_;
  spool::Buffer buffer_;
  std::vector<double> idle_counts_per_ns_;
  std::optional<spool::Sample> idle_;
  std::vector<double> idle_counts_;
};

}  // namespace memroof::record
