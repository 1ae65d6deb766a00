#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "analysis/diff/comparison.hpp"
#include "analysis/diff/noise.hpp"

namespace memroof::analysis::diff {

// A kernel, a step or a kind of transfer in one run, or several of them together. Figures are
// totals over all calls.
struct Work {
  using Geometry = std::pair<std::array<std::uint64_t, 3>, std::array<std::uint32_t, 3>>;

  std::vector<std::string> names;
  std::string mangled_name;  // of a group of sites: what it is known by if its line has moved
  std::string part;          // of the program, that has most of a kernel's time
  std::set<profile::Id> devices;
  std::string vendor;
  std::uint64_t calls = 0;
  double calls_a_step = 0;  // of the main loop
  Known<Estimate> time_ns;
  Estimate steady_ns;           // that time without the stalls
  double left_out_ns = 0;       // of the time as measured, once the steady one has taken its place
  std::vector<float> times_ns;  // of each call that has a time of its own, in order
  double unrepeated_ns = 0;     // of the calls that have no like
  bool uneven = false;          // like calls differ so much that they cannot be doing the same
  Levels traffic;               // a transfer's bytes are at Level::hbm
  std::optional<Bound> bound;
  std::set<Geometry> geometries;
  std::set<profile::HostMemory> host_memory;
  bool communication = false;
  bool graph = false;
  double hbm_passes = 0;  // how often a transfer's bytes cross its device's HBM

  [[nodiscard]] double known_ns() const { return time_ns ? time_ns->value : 0; }
  [[nodiscard]] std::optional<double> bytes() const {
    return traffic[Level::hbm] ? std::optional<double>(traffic[Level::hbm]->bytes) : std::nullopt;
  }
  [[nodiscard]] bool has_spread() const { return unrepeated_ns < known_ns() / 2; }
  [[nodiscard]] Side side() const;

  // A figure that either lacks is unknown in the sum.
  void add(const Work& more);
};

Traffic scaled(Traffic traffic, double factor);

}  // namespace memroof::analysis::diff
