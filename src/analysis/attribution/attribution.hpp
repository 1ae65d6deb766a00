#pragma once

// Splits one device's sampled counters among its kernel launches and transfers.
//
//   const Attribution split(profile, series, {.peak_per_s = {4.8e12, 4.8e12}});
//   const Estimate read = split.estimate({.launches = launches_of_one_kernel})[0];
//   // read.total = 161.1e9, read.error = 1.7e9, read.method = Method::fitted, read.coverage = 1
//
// Every vector here has one entry per counter, in the order of SampleSeries::counters.
// docs/internals/attribution.md explains the method.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/scope/work_set.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis::attribution {

struct Limits {
  // For a counter of HBM bytes, the device's theoretical peak in bytes per second. Leave it empty
  // for other counters, or where the peak is unknown. Missing entries at the end are empty too.
  std::vector<std::optional<double>> peak_per_s;
  // The counter by which the clocks are aligned. HBM reads serve best: writes linger in L2.
  std::size_t timely_counter = 0;
  // A column of the series that counts cycles, and so belongs to no work. It is passed over: every
  // other position and vector here is as if the series lacked it.
  std::optional<std::size_t> clock_column;
};

enum class Method : std::uint8_t {
  sampled,  // at least three quarters of the time lies in samples shared with no other work
  fitted,
};

// One counter over a selection. Totals add up: each launch has one share, whatever selects it.
struct Estimate {
  double total = 0;    // scaled to all of the selection's time
  double sampled = 0;  // the part of `total` that samples hold; the rest fills gaps
  double error = 0;    // half-width of a 95% interval around `total`, model error included
  Method method = Method::sampled;
  double coverage = 0;  // the share of the selection's time that samples cover, 0 to 1
  std::string unknown;  // if not empty, why `total` must not be shown

  [[nodiscard]] bool known() const { return unknown.empty(); }
};

// One counter over a stretch of time, whoever caused it.
struct WindowTotal {
  double total = 0;    // `sampled`, plus an estimate for the traced work that ran in gaps
  double sampled = 0;  // samples that straddle an end of the window count in proportion
  double error = 0;    // from those samples and from the gaps
  double coverage = 0;
};

// One counter's counts that belong to no traced work.
struct Unattributed {
  double total = 0;        // with the `sampled` of all work, this makes up the series' sum
  double during_work = 0;  // the part of `total` between the first start and the last end of work
  // The part of `total` that neither background traffic nor late write-backs explain: a sign of
  // work that was not traced. Creating a context also shows here, before the first traced work.
  double untraced = 0;
  double untraced_during_work = 0;
};

// Time between the first and the last sample that no sample covers.
struct Gaps {
  std::uint64_t count = 0;
  std::int64_t time_ns = 0;
};

// Launches whose span includes another traced process's turn on the device.
struct Preemption {
  std::uint64_t launches = 0;
  std::int64_t time_ns = 0;  // the part of their spans in which they did not run
};

struct Ledger;

// Keeps references to the profile and the series. Copies are cheap and share their data.
class Attribution {
 public:
  Attribution(const profile::Profile& profile, const profile::SampleSeries& series,
              const Limits& limits = {});
  // `work` is the device's entry of scope::work_by_device.
  Attribution(const profile::Profile& profile, const profile::SampleSeries& series,
              const Limits& limits, scope::WorkView work);

  // The rows come in any order, each at most once. Work without timestamps, or on another device,
  // is passed over. Takes time in proportion to the size of the selection.
  [[nodiscard]] std::vector<Estimate> estimate(scope::WorkView selection) const;

  // The window is on the clock of the launches. Takes time in proportion to its length.
  [[nodiscard]] std::vector<WindowTotal> window(std::int64_t from_ns, std::int64_t to_ns) const;

  // How long a launch ran: its span, less the turns of other processes.
  [[nodiscard]] std::int64_t running_ns(profile::Id launch) const;

  [[nodiscard]] const std::vector<Unattributed>& unattributed() const;
  [[nodiscard]] Gaps gaps() const;
  [[nodiscard]] Preemption preemption() const;

  // What was added to the times of work to line it up with the samples (the median, if it drifts).
  [[nodiscard]] std::int64_t clock_shift_ns() const;

 private:
  std::shared_ptr<const Ledger> ledger_;
};

}  // namespace memroof::analysis::attribution
