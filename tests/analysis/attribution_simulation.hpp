#pragma once

// Made-up runs whose traffic is known exactly, and the samples that a recorder would take of them.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "analysis/attribution/attribution.hpp"
#include "harness/profiles.hpp"
#include "profile/builder.hpp"

namespace memroof::analysis::attribution::simulation {

inline constexpr double peak_bytes_per_s = 4.8e12;
inline constexpr std::int64_t origin_ns = 1'800'000'000'000'000'000;  // beyond a double's precision

struct Placement {
  std::uint32_t stream = 0;
  profile::Id process = 0;
  std::uint64_t blocks = 1;
};

// Times are in microseconds and traffic in megabytes. The series has one counter.
class Simulation {
 public:
  Simulation() {
    builder_.profile.runs.resize(1);
    builder_.profile.devices.resize(1);
    builder_.profile.processes = {{.pid = 1}, {.pid = 2}};
  }

  // A launch that reads at one rate from start to end. Returns its end.
  double kernel(const std::string& name, double start_us, double length_us, double megabytes,
                Placement placement = {}) {
    trace(name, start_us, length_us, megabytes, placement);
    flow(start_us, length_us, megabytes);
    return start_us + length_us;
  }

  // A launch whose traffic the test lays out itself.
  void trace(const std::string& name, double start_us, double length_us, double megabytes,
             Placement placement = {}) {
    profile::Launch launch;
    launch.start_ns = to_ns(start_us + clock_error_us + (drift * start_us));
    launch.end_ns = launch.start_ns + std::llround(1e3 * length_us);
    launch.stream = placement.stream;
    launch.process = placement.process;
    launch.kernel = builder_.kernel(name);
    launch.shape = builder_.shape({.grid = {placement.blocks, 1, 1}});
    bytes_.push_back(1e6 * megabytes);
    builder_.profile.launches.push_back(launch);
  }

  // Traffic that the counters see, whether or not any launch accounts for it.
  void flow(double start_us, double length_us, double megabytes) {
    flows_.push_back({start_us, start_us + length_us, 1e6 * megabytes / length_us});
  }

  // Samples from 1 ms before time 0 until 1 ms after the last traffic.
  void sample_every(double interval_us) {
    constexpr double first_us = -1003.7;
    double last_us = 0;
    for (const Flow& each : flows_) last_us = std::max(last_us, each.end_us);
    series = {.counters = {"read"}};
    const auto edge_us = [&](std::size_t at) {
      return first_us + (static_cast<double>(at) * interval_us);
    };
    std::vector<double> bytes;
    while (edge_us(bytes.size()) < last_us + 1000) bytes.push_back(0);
    for (const Flow& each : flows_) {
      for (auto at = static_cast<std::size_t>((each.start_us - first_us) / interval_us);
           edge_us(at) < each.end_us; ++at) {
        const double us =
            std::min(each.end_us, edge_us(at + 1)) - std::max(each.start_us, edge_us(at));
        bytes[at] += each.bytes_per_us * std::max(0.0, us);
      }
    }
    for (std::size_t at = 0; at < bytes.size(); ++at)
      series.append(to_ns(edge_us(at)), to_ns(edge_us(at + 1)), {bytes[at]});
  }

  // Drops the samples that start in this stretch.
  void lose_samples(double from_us, double to_us) {
    change_samples([&](std::vector<Sample>& samples) {
      std::erase_if(samples, [&](const Sample& sample) {
        return sample.start_ns >= to_ns(from_us) && sample.start_ns < to_ns(to_us);
      });
    });
  }

  struct Sample {
    std::int64_t start_ns;
    std::int64_t end_ns;
    double bytes;
  };

  template <typename Change>
  void change_samples(Change change) {
    std::vector<Sample> samples(series.size());
    for (std::size_t at = 0; at < series.size(); ++at)
      samples[at] = {series.start_ns[at], series.end_ns[at], series.values[at]};
    change(samples);
    series = {.counters = series.counters};
    for (const Sample& each : samples) series.append(each.start_ns, each.end_ns, {each.bytes});
  }

  [[nodiscard]] Attribution attribute() const {
    return {builder_.profile, series, {.peak_per_s = {peak_bytes_per_s}}};
  }

  template <typename Predicate>
  [[nodiscard]] std::vector<profile::Id> launches_where(Predicate wanted) const {
    return harness::launches_where(builder_.profile, wanted);
  }
  [[nodiscard]] std::vector<profile::Id> all_launches() const {
    return launches_where([](const profile::Launch&) { return true; });
  }
  [[nodiscard]] std::vector<profile::Id> launches_of(const std::string& name) const {
    return launches_where([&](const profile::Launch& launch) {
      return builder_.profile.kernels[launch.kernel].name == name;
    });
  }
  [[nodiscard]] double true_bytes(const std::vector<profile::Id>& launches) const {
    double sum = 0;
    for (const profile::Id id : launches) sum += bytes_[id];
    return sum;
  }

  // Uniform in [low, high), and the same on every platform.
  double random(double low, double high) {
    return low + ((high - low) * static_cast<double>(engine_()) * 0x1p-32);
  }

  static std::int64_t to_ns(double time_us) { return origin_ns + std::llround(1e3 * time_us); }
  profile::Profile& profile() { return builder_.profile; }

  profile::SampleSeries series;
  double clock_error_us = 0;  // of the trace against the samples
  double drift = 0;           // what that grows by, per microsecond

 private:
  struct Flow {
    double start_us;
    double end_us;
    double bytes_per_us;
  };
  profile::Builder builder_;
  std::vector<double> bytes_;
  std::vector<Flow> flows_;
  std::mt19937 engine_{7};  // NOLINT(bugprone-random-generator-seed): tests must repeat
};

// Passes if the estimate is known, lies within `tolerance` of the truth, and has an error bar that
// covers the truth and is no wider than `widest_error`. Both are shares of the truth.
inline testing::AssertionResult measures(const Simulation& run, const Attribution& attribution,
                                         const std::vector<profile::Id>& launches, double tolerance,
                                         double widest_error = 0.15) {
  const Estimate estimate = attribution.estimate({.launches = launches})[0];
  const double truth = run.true_bytes(launches);
  const double miss = std::abs(estimate.total - truth);
  if (estimate.known() && miss <= tolerance * truth && miss <= estimate.error &&
      estimate.error <= widest_error * truth) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "true " << truth << ", estimated " << estimate.total
                                     << " +- " << estimate.error << " " << estimate.unknown;
}

// Layers of a 24 us, an 11 us and a 2 us kernel, back to back, with a little jitter. Returns the
// end.
inline double add_layers(Simulation& run, int layers, double time_us = 0,
                         Placement placement = {}) {
  for (int layer = 0; layer < layers; ++layer) {
    time_us = run.kernel("large", time_us, run.random(23, 25), 100, placement);
    time_us = run.kernel("small", time_us, run.random(10.5, 11.5), 20, placement);
    time_us = run.kernel("tiny", time_us, 2, 0, placement) + run.random(0, 0.5);
  }
  return time_us;
}

}  // namespace memroof::analysis::attribution::simulation
