#pragma once

// Steps, kernels, transfers and bandwidth over time, in a bounded amount of data. A run that holds
// more is coarsened: times are rounded, and neighbours merged.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/bandwidth_tracks.hpp"
#include "analysis/result.hpp"
#include "metrics/catalog.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis::time_chart {

// Times are offsets from the run's clock origin, as --from and --to take them.

// A launch, transfer or step, or several that started close together.
struct Slice {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  std::int64_t busy_ns = 0;
  std::uint64_t bytes = 0;              // of transfers whose size is known
  profile::Id kernel = profile::no_id;  // in Result::kernels; none for what the filter left out
  std::uint32_t count = 1;
  float longest_ns = 0;  // of its members, which gives it its kernel

  void absorb(const Slice& later);
};

struct Lane {
  profile::Id device = 0;
  std::string label;  // "stream 7", "host to device"
  bool transfers = false;
  std::optional<std::size_t> step;  // if it holds steps: their position in Result::steps
  std::vector<Slice> pieces;        // by start
};

// A sample, launch or transfer, or several that started close together.
struct RatePiece {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double bytes = 0;
  double covered_ns = 0;  // the time that moved them
  std::uint32_t count = 1;

  [[nodiscard]] double bytes_per_s() const { return 1e9 * bytes / covered_ns; }
  void absorb(const RatePiece& later);
};

struct Track {
  profile::Id device = 0;
  std::string label;  // "HBM read"
  RateSource source = RateSource::samples;
  TrackKind kind = TrackKind::hbm;
  std::vector<RatePiece> pieces;
};

// Lanes or tracks, at one resolution.
template <typename Row>
struct Rows {
  std::vector<Row> rows;
  std::int64_t tick_ns = 1;  // times are to be rounded to this
  std::size_t pieces = 0;

  // Pieces that start within the same interval of this length are merged.
  [[nodiscard]] std::int64_t merge_ns() const { return tick_ns == 1 ? 0 : 16 * tick_ns; }

  // Pieces of a row must come in order of start.
  void add(std::size_t row, const typename decltype(Row::pieces)::value_type& piece);
  void coarsen();  // doubles the tick
};

struct DeviceSpan {
  std::int64_t from_ns = 0;
  std::int64_t to_ns = 0;
  bool end_to_end = false;  // the time between launches means nothing, and is taken out
  std::string caveat;       // a clause
};

struct TimeChart {
  std::map<profile::Id, DeviceSpan> devices;  // those with anything timed
  Rows<Lane> work;
  Rows<Track> rates;
};

// Covers the time that holds the work of `result`, a report of that analysis.
TimeChart time_chart(const Analysis& analysis, const Result& result);

}  // namespace memroof::analysis::time_chart
