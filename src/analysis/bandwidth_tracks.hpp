#pragma once

// Bandwidth over time. A run has millions of samples, so they are handed over one by one.

#include <cstdint>
#include <functional>
#include <string_view>

#include "profile/profile.hpp"

namespace memroof::analysis {

class Analysis;

enum class RateSource : std::uint8_t { samples, launch_counters, transfer_sizes };

// What a track measures, which decides the panel that it is drawn in.
enum class TrackKind : std::uint8_t { hbm_part, hbm, l2, l1, pcie, link_copies, device_copies };

struct TrackName {
  std::string_view label;  // "HBM read", "host to device"; lasts as long as the program
  TrackKind kind = TrackKind::hbm;
};

struct RateStep {
  profile::Id device = 0;
  TrackName track;
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
  double bytes_per_s = 0;
  RateSource source = RateSource::samples;
};

// The steps of a track come together and in order of time, and do not overlap. They come from
// samples, else from launches' counters, and from transfers' sizes.
void trace_bandwidth(const Analysis& analysis, const std::function<void(const RateStep&)>& take);

}  // namespace memroof::analysis
