#pragma once

// What a memory simulator reported, in one form for all of them.

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vocabulary/diagnostic.hpp"

namespace memroof::model {

// A whole run, or one kernel, row or interval of it.
struct Activity {
  std::string name;
  std::optional<double> read_bytes;
  std::optional<double> write_bytes;
  std::optional<double> time_ns;
  std::optional<double> bytes_per_s;
  std::optional<double> latency_ns;  // the mean of the reads
  std::optional<double> read_share;  // 0 to 1

  // Fills in the rate and the share of reads from the bytes and the time.
  void derive_rates();
};

// Bytes and times add up, where all parts have them. Latencies average by the bytes read.
Activity total_of(const std::vector<Activity>& parts);

struct LoadPoint {
  double bytes_per_s = 0;
  double latency_ns = 0;
};

// Latency against bandwidth, summed up as the Mess benchmark does.
struct LoadCurve {
  std::optional<double> read_share;
  std::vector<LoadPoint> points;  // lightest load first; never empty

  [[nodiscard]] double unloaded_latency_ns() const { return points.front().latency_ns; }
  [[nodiscard]] double most_bytes_per_s() const;
  [[nodiscard]] double most_latency_ns() const;
  // The first point with twice the unloaded latency.
  [[nodiscard]] std::optional<double> saturation_bytes_per_s() const;
  // Where the curve first reaches this bandwidth, if it does; it can bend back later.
  [[nodiscard]] std::optional<double> latency_ns_at(double bytes_per_s) const;
};

struct Simulation {
  std::string file;
  std::string format;
  Activity total;
  std::vector<Activity> parts;
  bool parts_are_runs = false;  // each is a load of its own, and so a point of a curve
  std::vector<LoadCurve> curves;
  std::optional<double> probe_latency_ns;  // of a pointer chase beside the load
  std::optional<double> peak_bytes_per_s;
  std::vector<std::pair<std::string, double>> counts;  // in the simulator's own units
  std::map<std::string, std::string> unknown;          // by JSON key: why, and the remedy
  std::vector<Diagnostic> warnings;

  [[nodiscard]] std::optional<double> pct_of_peak() const;
  // As if this many such memories ran side by side.
  void scale(double copies);
};

}  // namespace memroof::model
