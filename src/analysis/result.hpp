#pragma once

// What an analysis returns: plain data, which src/report formats. docs/reference/json.md explains
// each figure under its JSON key.

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/kernel_result.hpp"
#include "analysis/options.hpp"
#include "analysis/site_result.hpp"
#include "analysis/traffic.hpp"
#include "profile/profile.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis {

// The stretch of a long run that holds the middle nine tenths of its launches, and so no set-up.
struct SteadyPart {
  double from_ns = 0;  // from the clock's origin
  double to_ns = 0;
  Traffic hbm;
};

// The figure that a report opens on.
struct Verdict {
  enum class Basis : std::uint8_t { loop, window, span, kernels };
  Basis basis = Basis::kernels;
  Known<std::size_t> step;  // the main loop's position in Result::steps
  Known<double> time_ns;    // that the rate is over
  Known<Traffic> hbm;
  Pipes pipes;
  std::optional<double> stated_pct_of_peak;  // while kernels ran, by an input that has no bytes
};
std::string_view name_of(Verdict::Basis basis);

struct DeviceResult {
  profile::Id id = 0;
  std::string name;  // empty if unknown, like the next three
  std::string arch;
  std::string peak_source;
  std::string peak_basis;
  std::string_view memory = "HBM";  // or "DRAM"
  Known<double> hbm_peak_bytes_per_s;
  Known<double> hbm_ceiling_bytes_per_s;  // the best that was measured
  std::uint64_t launches = 0;
  std::uint64_t transfers = 0;
  Known<double> window_ns;  // from its first selected work to its last
  Known<double> busy_ns;    // in which any of that work ran
  Known<Traffic> hbm;       // over the window; where there is none, over the busy time
  Known<double> kernel_ns;  // in which any of its kernels ran
  Known<Traffic> hbm_in_kernels;
  std::optional<double> launch_gaps_ns;  // the short idle gaps between pieces of work
  Known<double> idle_ns;                 // in the window
  Known<double> transfer_only_ns;        // busy, but with no kernel running
  Known<SteadyPart> steady;
  Known<Traffic> unattributed;  // in the window, and not moved by traced work
  Verdict verdict;
};

struct ProcessResult {
  profile::Id id = 0;
  std::optional<std::int64_t> pid;
  std::string host;
  std::optional<std::int64_t> rank;
  std::string command;
  std::uint64_t launches = 0;
  std::uint64_t transfers = 0;
  Known<double> window_ns;
  Known<double> busy_ns;
  Known<Traffic> hbm;
};

// All copies, fills, maps or unmaps of one kind.
struct TransferResult {
  profile::TransferKind kind = profile::TransferKind::copy;
  Direction direction = Direction::unknown;
  profile::HostMemory host_memory = profile::HostMemory::unknown;
  profile::Id device = 0;
  profile::Id process = 0;
  bool moves_nothing = false;  // maps that only hand over a pointer; `bytes` is what they cover
  std::string link;  // what the bytes cross; empty if unknown, like the source of its limit
  std::string link_source;
  Known<double> link_bytes_per_s;
  std::uint64_t count = 0;
  std::uint64_t unsized_count = 0;  // left out of the bytes and the rate
  Known<double> bytes;
  Known<double> device_ns;
  Known<double> overlap_ns;        // of that time, while a kernel ran
  std::uint64_t called_count = 0;  // with an API call of their own, whose time is api_ns
  Known<double> api_ns;
  Known<double> queue_ns;  // from being queued, or else from the call's start, to running
  Known<double> mean_queue_ns;
  Known<double> host_queue_ns;  // OpenCL splits the wait where it submits the command
  Known<double> device_queue_ns;
  Known<double> bytes_per_s;
  Known<double> pct_of_link;
  std::string excess_cause;  // set whenever that share is above 100%
  Known<Traffic> hbm;
};

// Where the mean step's time goes. Kernels that run at once divide that time, and hide the
// communication and the transfers beside them.
enum class BudgetPart : std::uint8_t {
  compute,
  memory,
  below_roof,
  short_kernels,
  unknown,
  transfers,
  communication,
  idle,
};
inline constexpr std::size_t budget_parts = 8;
std::string_view name_of(BudgetPart part);

inline constexpr const char* serialized_reason =
    "kernels ran one at a time while they were counted; a trace without counters gives it";

// Times are those of the mean step.
struct LoopResult {
  std::uint64_t steps = 0;
  std::uint64_t launches = 0;  // in all steps
  double from_ns = 0;          // from the clock's origin
  double to_ns = 0;
  double period_ns = 0;
  std::array<double, budget_parts> budget_ns{};  // adds up to the period
  double overlap_ns = 0;     // in which several kernels, or a kernel and a transfer, ran
  double short_gaps_ns = 0;  // of the idle time: the host was late with a launch
  double long_gaps_ns = 0;   // likewise: the host did something else
  // At most this much of it is memroof's doing.
  Known<double> own_idle_ns = Unknown("another tool traced this run");
  Known<double> host_wait_ns = Unknown("the input has no calls that wait for the device");
  std::uint64_t slowed_steps = 0;  // by learning their sites, and so left out of the times
  // Launches ran one by one. The period is then only their time, and the budget has only their
  // parts.
  bool serialized = false;
  bool host_limited = false;
  bool all_in_graphs = false;
  Known<Traffic> hbm;  // the rate is over whole periods
  Pipes pipes;

  [[nodiscard]] double operator[](BudgetPart part) const {
    return budget_ns[static_cast<std::size_t>(part)];
  }
  [[nodiscard]] double time_ns() const { return period_ns * static_cast<double>(steps); }
};

enum class StepKind : std::uint8_t { graph, range, loop };
std::string_view name_of(StepKind kind);

// All launches of one graph, all ranges of one name, or a loop that is neither. A step lasts from
// the start of its first work on the device to the end of its last.
struct StepResult {
  std::string name;
  StepKind kind = StepKind::range;
  profile::Id device = 0;
  profile::Id process = 0;
  std::uint64_t count = 0;
  Known<double> time_ns;  // of all steps together, like the idle time and the traffic
  Known<double> median_ns;
  Known<double> p99_ns;
  Known<double> idle_ns;        // within steps
  Known<double> median_gap_ns;  // from one step's end to the next one's start
  Known<Traffic> hbm;
  std::uint64_t steady_count = 0;  // steps within a factor of two of the median time
  Known<Traffic> steady_hbm;
  Efficiency efficiency;
  Known<LoopResult> loop = Unknown("these are not the steps of a loop");
  std::vector<Interval> spans;  // of the steps that were timed, in order, on the run's own clock
};

// One kernel or copy of a chain, with its repeats from the same line. Figures are totals.
struct ChainLink {
  std::optional<profile::Id> kernel;  // none for a copy
  Place place;
  std::uint64_t calls = 0;
  Known<double> time_ns;
  double read_bytes = 0;  // distinct in each call
  double write_bytes = 0;
  double kept_bytes = 0;  // of both, those that a fused kernel would still move
  // Earlier links, by position: those whose output it reads, and those whose input it reads again.
  std::set<std::size_t> takes_from;
  std::set<std::size_t> rereads;
};

// Work in a row that one kernel could replace.
struct FusionChain {
  profile::Phase phase = profile::Phase::unknown;
  double count = 0;  // how often it ran
  std::vector<ChainLink> links;
};

struct RankedFinding : Finding {
  std::optional<profile::Id> kernel;  // none for a finding about the run
  profile::Id device = 0;
  std::vector<profile::Id> kernels;  // that one, or those that a finding about the run concerns
  double time_ns = 0;                // that it concerns
  std::vector<profile::Id> sites;
  std::vector<FusionChain> chains;  // of a fusion: each kind once, the most bytes to spare first
  // Of a finding about several kernels: its saved bytes by site and kernel. A transfer has no_id.
  std::map<std::pair<profile::Id, profile::Id>, double> saved_bytes_at;
};

// Kernels with the same trouble share one entry.
struct Advice {
  std::vector<std::size_t> findings;  // positions in Result::findings
  // GPUs work side by side, so these are of the one that gains most.
  profile::Id device = 0;
  std::optional<double> saving_ns;
  std::optional<double> deferred_saving_ns;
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
  Known<RankSpread> launches;
  Known<RankSpread> busy_ns;
  Known<RankSpread> hbm_bytes;
};

struct Messages {
  std::vector<profile::Loss> losses;
  std::vector<std::string> shortfalls;  // clauses that say why this is not a whole, good run
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> notes;
};

// What the selected work did.
struct Summary : Messages {
  std::vector<profile::Run> runs;
  Filter filter;
  std::uint64_t launches = 0;          // in the profile, selected or not
  std::size_t profiled_stretches = 0;  // if the program's calls of cudaProfilerStart left work out
  std::vector<DeviceResult> devices;
  std::vector<ProcessResult> processes;
  std::vector<KernelResult> kernels;      // longest first
  std::vector<TransferResult> transfers;  // longest first
  std::vector<StepResult> steps;          // longest first
  std::vector<SiteResult> sites;          // longest first; none unless the input has some
  Grouping by = Grouping::kernel;
  std::vector<GroupResult> groups;  // longest first, or as a tree
  std::vector<BufferResult> buffers;
  std::optional<Imbalance> imbalance;  // of two or more ranks

  // The loop that a device's ranking and findings describe, or null.
  [[nodiscard]] const LoopResult* main_loop(profile::Id device) const;
  // The sizes of all kernels but set-up. The largest saving comes first, and an open question
  // counts as its whole time.
  [[nodiscard]] std::vector<const KernelResult*> ranking() const;
};

// That, and what to do about it.
struct Result : Summary {
  std::vector<RankedFinding> findings;  // the largest saving first
  std::vector<Advice> advice;           // the most important first
};

}  // namespace memroof::analysis
