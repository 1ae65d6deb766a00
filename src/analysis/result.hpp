#pragma once

// What an analysis returns: plain data, which src/report formats. docs/analyze.md explains each
// figure under its JSON key.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/kernel_result.hpp"
#include "analysis/options.hpp"
#include "analysis/traffic.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis {

// The stretch of a long run that holds the middle nine tenths of its launches, and so no set-up.
struct SteadyPart {
  double from_ns = 0;  // from the clock's origin
  double to_ns = 0;
  Traffic hbm;
};

struct DeviceResult {
  profile::Id id = 0;
  std::string name;  // empty if unknown, like the next three
  std::string arch;
  std::string peak_source;
  std::string peak_basis;
  std::optional<double> hbm_peak_bytes_per_s;
  std::optional<double> hbm_ceiling_bytes_per_s;  // the best that was measured
  std::uint64_t launches = 0;
  std::uint64_t transfers = 0;
  std::optional<double> window_ns;  // from its first selected work to its last
  std::optional<double> busy_ns;    // in which any of that work ran
  std::optional<Traffic> hbm;       // over the window; where there is none, over the busy time
  std::optional<double> kernel_ns;  // in which any of its kernels ran
  std::optional<Traffic> hbm_in_kernels;
  std::optional<double> launch_gaps_ns;    // the short idle gaps between pieces of work
  std::optional<double> idle_ns;           // in the window
  std::optional<double> transfer_only_ns;  // busy, but with no kernel running
  std::optional<SteadyPart> steady;
  std::optional<Traffic> unattributed;  // in the window, and not moved by traced work
  Unknowns unknown;
};

struct ProcessResult {
  profile::Id id = 0;
  std::optional<std::int64_t> pid;
  std::string host;
  std::optional<std::int64_t> rank;
  std::string command;
  std::uint64_t launches = 0;
  std::uint64_t transfers = 0;
  std::optional<double> window_ns;
  std::optional<double> busy_ns;
  std::optional<Traffic> hbm;
  Unknowns unknown;
};

// All copies, fills, maps or unmaps of one kind.
struct TransferResult {
  profile::TransferKind kind = profile::TransferKind::copy;
  profile::Direction direction = profile::Direction::unknown;
  profile::HostMemory host_memory = profile::HostMemory::unknown;
  profile::Id device = 0;
  profile::Id process = 0;
  bool moves_nothing = false;  // maps that only hand over a pointer; `bytes` is what they cover
  std::string link;  // what the bytes cross; empty if unknown, like the source of its limit
  std::string link_source;
  std::optional<double> link_bytes_per_s;
  std::uint64_t count = 0;
  std::uint64_t unsized_count = 0;  // left out of the bytes and the rate
  std::optional<double> bytes;
  std::optional<double> device_ns;
  std::optional<double> overlap_ns;  // of that time, while a kernel ran
  std::uint64_t called_count = 0;    // with an API call of their own, whose time is api_ns
  std::optional<double> api_ns;
  std::optional<double> queue_ns;  // from being queued, or else from the call's start, to running
  std::optional<double> mean_queue_ns;
  std::optional<double> host_queue_ns;  // OpenCL splits the wait where it submits the command
  std::optional<double> device_queue_ns;
  std::optional<double> bytes_per_s;
  std::optional<double> pct_of_link;
  std::string excess_cause;  // set whenever that share is above 100%
  std::optional<Traffic> hbm;
  Unknowns unknown;
};

// All launches of one graph, or all ranges of one name. A step lasts from the start of its first
// work on the device to the end of its last.
struct StepResult {
  std::string name;
  bool graph = false;
  profile::Id device = 0;
  profile::Id process = 0;
  std::uint64_t count = 0;
  std::optional<double> time_ns;  // of all steps together, like the idle time and the traffic
  std::optional<double> median_ns;
  std::optional<double> p99_ns;
  std::optional<double> idle_ns;        // within steps
  std::optional<double> median_gap_ns;  // from one step's end to the next one's start
  std::optional<Traffic> hbm;
  std::uint64_t steady_count = 0;  // steps within a factor of two of the median time
  std::optional<Traffic> steady_hbm;
  Efficiency efficiency;
  Unknowns unknown;
};

struct RankedFinding : Finding {
  std::optional<profile::Id> kernel;  // none for a finding about the run
};

// Kernels with the same trouble share one entry.
struct Advice {
  std::vector<std::size_t> findings;  // positions in Result::findings
  std::optional<double> saving_ns;
  double time_ns = 0;  // that it concerns
};

// One figure across the ranks.
struct RankSpread {
  double least = 0;
  double mean = 0;
  double most = 0;
  std::int64_t least_rank = 0;
  std::int64_t most_rank = 0;
  std::optional<double> excess_pct;  // of the most over the mean
};

// A rank's figure is the sum over its processes. A spread is missing unless every rank has one.
struct Imbalance {
  std::uint64_t ranks = 0;
  std::optional<RankSpread> launches;
  std::optional<RankSpread> busy_ns;
  std::optional<RankSpread> hbm_bytes;
  Unknowns unknown;
};

struct Result {
  std::vector<profile::Run> runs;
  Filter filter;
  std::uint64_t launches = 0;  // in the profile, selected or not
  std::vector<DeviceResult> devices;
  std::vector<ProcessResult> processes;
  std::vector<KernelResult> kernels;      // longest first
  std::vector<TransferResult> transfers;  // longest first
  std::vector<StepResult> steps;          // longest first
  std::vector<RankedFinding> findings;    // the largest saving first
  std::vector<Advice> advice;             // the most important first
  std::optional<Imbalance> imbalance;     // of two or more ranks
  std::vector<profile::Loss> losses;
  std::vector<Message> warnings;
  std::vector<Message> notes;
};

}  // namespace memroof::analysis
