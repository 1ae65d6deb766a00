#pragma once

// What comparing two runs returns: plain data, which src/report/diff formats.
// docs/reference/json.md explains each figure under its JSON key.

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/result.hpp"

namespace memroof::analysis::diff {

enum class Verdict : std::uint8_t { lower, same, higher };  // `same` is within noise

// One figure in both runs. Errors are half-widths at 95%, in the figure's unit.
struct Change {
  std::optional<double> before;
  std::optional<double> after;
  Known<Verdict> verdict;  // none where the two cannot be compared
  double error = 0;        // of the difference, from launch spread and error bars
  double noise = 0;        // that, and what one pair of runs cannot show

  [[nodiscard]] bool differs() const { return verdict && verdict != Verdict::same; }
  [[nodiscard]] std::optional<double> pct_of_before(double amount) const {
    return verdict && *before > 0 ? std::optional(100 * amount / *before) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> change_pct() const {
    return verdict ? pct_of_before(*after - *before) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> noise_pct() const { return pct_of_before(noise); }
};

enum class Kind : std::uint8_t { total, kernel, step, transfer, job, busy, rest, code };

// What is taken for the same job in both runs: a step of the main loop, all the work as measured,
// or as many calls of each kernel.
enum class Unit : std::uint8_t { step, run, call };

// From the surest to the loosest, and then those that the user asked for.
enum class MatchedBy : std::uint8_t {
  name,
  mangled_name,
  spelling,
  without_parameters,
  without_namespaces,
  without_template_arguments,
  only_graph,
  place,
  site,
  pair,
  group,
};

enum class Cause : std::uint8_t { traffic, rate, both, idle, transfers };

// A row's work in one run, as measured.
struct Side {
  std::vector<std::string> names;
  std::vector<profile::Id> devices;
  std::uint64_t calls = 0;
  std::optional<double> time_ns;
  std::optional<double> bytes;
  std::optional<double> pct_of_peak;
  std::optional<Method> method;
  std::optional<Bound> bound;
};

// Time is bytes over rate, so a speedup is the product of two factors.
struct Split {
  // These two add up to the change in time.
  struct Parts {
    double from_traffic_ns = 0;
    double from_rate_ns = 0;
  };

  double speedup_from_traffic = 1;
  double speedup_from_rate = 1;
  Known<Parts> parts;
};

struct Row {
  Kind kind = Kind::kernel;
  std::string name;
  std::optional<MatchedBy> matched_by;
  bool is_group = false;  // of kernels that do not correspond one to one
  bool per_call = true;   // else the changes are of totals
  Side before;
  Side after;
  Change time_ns;
  Change bytes;  // at HBM; for a transfer, the bytes copied
  Change bytes_per_s;
  Change read_bytes;
  Change write_bytes;
  Change l2_bytes;
  Change l1_bytes;
  Change lds_bytes;
  bool has_spread = false;          // its launches repeat in both runs
  bool recounted = false;           // its calls changed by more than the run's length explains
  double before_weight = 1;         // scales the earlier totals to the later run's length
  std::optional<double> effect_ns;  // what the change adds to the later run
  Known<Split> split;
  std::optional<Cause> cause;  // of a change in time that is beyond noise
  double stall_ns = 0;         // what stalls, which its times leave out, would add to that
  std::string unlike;          // why no gate judges it on its own, like the next for its time alone
  std::string unsteady;
  std::vector<std::string> notes;

  [[nodiscard]] bool changed() const { return time_ns.differs() || bytes.differs() || recounted; }
};

struct Unmatched {
  Kind kind = Kind::kernel;
  bool in_after = false;
  Side side;
  bool ambiguous = false;               // it fits several, or several fit the same one
  std::vector<std::string> candidates;  // unmatched names in the other run that resemble it
};

struct Input {
  std::string path;
  std::vector<std::string> sources;
  std::vector<DeviceResult> devices;  // those with selected work
  std::uint64_t launches = 0;
  std::optional<double> window_ns;  // the longest of any device
  std::optional<double> busy_ns;    // of that device
  std::vector<Diagnostic> warnings;
  std::vector<std::string> shortfalls;  // as in Result
  std::set<std::int64_t> ranks;
};

enum class Gated : std::uint8_t { time, traffic };
enum class GateStatus : std::uint8_t { passed, within_noise, failed, no_data };

// A row that a gate has something to say about.
struct Remark {
  Kind kind = Kind::kernel;
  std::size_t row = 0;  // in the list of its kind
  std::string reason;   // why it was not judged
};

struct Gate {
  Gated figure = Gated::time;
  double limit_pct = 0;
  GateStatus status = GateStatus::passed;
  std::size_t judged = 0;
  std::vector<Remark> over;        // over the limit by more than their error
  std::vector<Remark> unsure;      // over it, but perhaps by chance
  std::vector<Remark> blind;       // under it, with noise that could hide a change of its size
  std::vector<Remark> not_judged;  // over it, or without the figure
  bool host_noise = false;         // most of the job's noise is in its idle time
  std::string missing;             // what the runs lack to pass it, and the remedy
};

struct Comparison {
  Input before;
  Input after;
  Filter filter;
  Unit unit = Unit::run;
  double length_ratio = 1;  // the later run has this many times the iterations
  double later_steps = 1;   // how many times the later run does the job
  bool same_work = false;   // the user says that both runs did the same work
  bool per_device = false;
  Row job;   // kernels, transfers and idle time, without the wait in collectives
  Row busy;  // the same without the idle time
  bool job_holds_idle = false;
  std::optional<Row> rest;   // what follows or interrupts the main loop, and its peers
  Row total;                 // of all kernels, with the earlier run scaled to the later's length
  std::vector<Row> kernels;  // the largest effect first, like the next two
  std::vector<Row> steps;
  std::vector<Row> transfers;
  Grouping by = Grouping::kernel;
  std::vector<Row> groups;           // of sites, in totals; one that a run lacks has no calls there
  std::vector<Unmatched> unmatched;  // longest first
  std::vector<Gate> gates;
  std::vector<Diagnostic> warnings;
  std::vector<Diagnostic> notes;

  [[nodiscard]] const Row& row(const Remark& remark) const {
    if (remark.kind == Kind::total) return total;
    if (remark.kind == Kind::job) return job;
    if (remark.kind == Kind::busy) return busy;
    if (remark.kind == Kind::rest) return *rest;
    if (remark.kind == Kind::kernel) return kernels.at(remark.row);
    return (remark.kind == Kind::step ? steps : transfers).at(remark.row);
  }
};

}  // namespace memroof::analysis::diff
