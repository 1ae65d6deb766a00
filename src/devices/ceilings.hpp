#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a device was measured to reach. Any part may be missing: `memroof bench` fills the parts
// that were asked for, and AMD's roofline.csv holds only `levels` and `compute`.
#include "vocabulary/level.hpp"

namespace memroof::devices {

// A measured value, with its spread and the clocks it was taken at.
struct Figure {
  double value = 0;  // the median of the samples
  double low = 0;
  double high = 0;
  std::optional<int> samples;
  std::optional<double> clock_hz;
  std::optional<double> memory_clock_hz;

  bool operator==(const Figure&) const = default;
};

enum class Pipe { vector, matrix };

std::string_view name_of(Pipe pipe);

// A document lists its levels from HBM inwards.
inline bool listed_before(Level one, Level other) {
  const auto place = [](Level level) { return std::pair(level == Level::hbm, level); };
  return place(one) > place(other);
}

struct LevelCeiling {
  Level level = Level::hbm;
  Figure bytes_per_s;
  std::optional<double> capacity_bytes;  // the largest working set that kept this rate

  bool operator==(const LevelCeiling&) const = default;
};

struct ComputeCeiling {
  std::string type;  // fp64, fp32, tf32, fp16, bf16, fp8, int8, int32, int64...
  Pipe pipe = Pipe::vector;
  Figure operations_per_s;

  bool operator==(const ComputeCeiling&) const = default;
};

struct RateAtSize {
  double bytes = 0;
  Figure bytes_per_s;

  bool operator==(const RateAtSize&) const = default;
};

// HBM bandwidth at one share of reads, by the bytes that one launch moves.
struct MixCeiling {
  std::string name;                         // read, triad, copy, write, 3:1...
  double read_share = 0;                    // 0 to 1
  std::vector<RateAtSize> by_size;          // smallest first, never empty
  std::optional<double> counted_hbm_share;  // HBM bytes that counters saw, over the bytes claimed

  bool operator==(const MixCeiling&) const = default;
};

struct LevelLatency {
  Level level = Level::hbm;
  Figure latency_ns;

  bool operator==(const LevelLatency&) const = default;
};

struct LatencyAtSize {
  double bytes = 0;
  Figure latency_ns;

  bool operator==(const LatencyAtSize&) const = default;
};

struct LoadedLatency {
  Figure bytes_per_s;
  Figure latency_ns;

  bool operator==(const LoadedLatency&) const = default;
};

struct LatencyCurve {
  double read_share = 0;
  std::vector<LoadedLatency> points;  // lightest load first

  bool operator==(const LatencyCurve&) const = default;
};

struct TransferCeiling {
  std::string direction;            // h2d, d2h, d2d, or both: h2d and d2h at once, added up
  std::string host_memory;          // pinned or pageable; empty for d2d
  std::vector<RateAtSize> by_size;  // smallest first, never empty; a byte copied counts once

  bool operator==(const TransferCeiling&) const = default;
};

struct Ceilings {
  std::string source;   // "memroof bench", "roofline.csv"
  std::string backend;  // cuda or opencl
  std::string device_name;
  std::string device_uuid;
  std::string measured_at;  // ISO 8601, UTC
  std::optional<double> hbm_peak_bytes_per_s;

  std::vector<LevelCeiling> levels;
  std::vector<MixCeiling> hbm_mixes;
  std::vector<ComputeCeiling> compute;
  std::vector<RateAtSize> working_sets;  // read bandwidth, by the size of what is read repeatedly
  std::vector<LevelLatency> latencies;
  std::vector<LatencyAtSize> latency_by_working_set;
  std::vector<LatencyCurve> latency_curves;
  std::vector<TransferCeiling> transfers;
  std::map<std::string, std::string> unknown;  // {"compute.matrix", "why it is missing"}

  bool operator==(const Ceilings&) const = default;
};

// Bytes per second. For HBM this is the rate of a long read.
std::optional<double> level_ceiling(const Ceilings& ceilings, Level level);

// Operations per second.
std::optional<double> compute_ceiling(const Ceilings& ceilings, std::string_view type, Pipe pipe);

// The best HBM rate for a launch that moves `bytes`, `read_share` (0 to 1) of them in reads.
// Where no mixes were measured, it is HBM's level ceiling.
std::optional<double> hbm_ceiling(const Ceilings& ceilings, double read_share, double bytes);

// The rate at any size: time is interpolated between measured sizes, and the rate held beyond them.
double rate_at(const std::vector<RateAtSize>& by_size, double bytes);

// `newer`, with each part that it lacks taken from `older`.
Ceilings merged(const Ceilings& older, Ceilings newer);

}  // namespace memroof::devices
