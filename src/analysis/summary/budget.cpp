#include "analysis/summary/budget.hpp"

#include <algorithm>

#include "analysis/scope/sweep.hpp"
#include "analysis/transfers/paging.hpp"
#include "support/pattern.hpp"

namespace memroof::analysis::summary {
namespace {

using profile::Id;

// Kernels that are queued in good time follow each other within about this.
constexpr double least_gap_ns = 1500;

std::vector<Interval> transfer_times(const profile::Profile& profile,
                                     std::span<const Id> transfers) {
  std::vector<Interval> times = transfers::paging_times(profile, transfers);
  for (const Id row : transfers) {
    const profile::Transfer& transfer = profile.transfers[row];
    if (scope::has_span(transfer)) times.push_back({transfer.start_ns, transfer.end_ns});
  }
  return merged(std::move(times));
}

// Books each moment of a loop's periods.
class Bookkeeper {
 public:
  Bookkeeper(const loops::Loop& loop, std::vector<Interval> transfers, LoopResult& sums)
      : periods_(loop.periods()), transfers_(std::move(transfers)), sums_(sums) {}

  void pass(Interval time) {
    for (auto period = std::ranges::upper_bound(periods_, time.start_ns, {}, &Interval::end_ns);
         period != periods_.end() && period->start_ns < time.end_ns; ++period) {
      book({std::max(time.start_ns, period->start_ns), std::min(time.end_ns, period->end_ns)});
    }
  }

  void enter(const profile::Launch& launch, BudgetPart part) {
    // The host has no hand in the gaps within a graph's launch.
    const bool same_graph = launch.graph != 0 && launch.correlation == last_correlation_;
    if (!same_graph && gap_ns_ > least_gap_ns) {
      const bool is_short = gap_ns_ <= static_cast<double>(scope::longest_launch_gap_ns);
      (is_short ? sums_.short_gaps_ns : sums_.long_gaps_ns) += gap_ns_ - least_gap_ns;
    }
    gap_ns_ = 0;
    last_correlation_ = launch.correlation;
    count(part, 1);
  }

  void count(BudgetPart part, int change) {
    running_[static_cast<std::size_t>(part)] += change;
    (part == BudgetPart::communication ? collectives_ : kernels_) += change;
  }

 private:
  void add(BudgetPart part, double time_ns) {
    sums_.budget_ns[static_cast<std::size_t>(part)] += time_ns;
  }

  void book(Interval time) {
    const double moving_ns = overlap_ns(transfers_, time);
    if (kernels_ + collectives_ == 0) {
      add(BudgetPart::transfers, moving_ns);
      add(BudgetPart::idle, time.length_ns() - moving_ns);
      gap_ns_ += time.length_ns() - moving_ns;
      return;
    }
    // A kernel that stalls on page faults does not run beside them.
    const bool stalled = running_[static_cast<std::size_t>(BudgetPart::transfers)] > 0;
    sums_.overlap_ns += kernels_ + collectives_ > 1 ? time.length_ns() : (stalled ? 0 : moving_ns);
    if (kernels_ == 0) {
      add(BudgetPart::communication, time.length_ns());
      return;
    }
    for (std::size_t part = 0; part < static_cast<std::size_t>(BudgetPart::communication); ++part)
      sums_.budget_ns[part] += time.length_ns() * running_[part] / kernels_;
  }

  std::vector<Interval> periods_;
  std::vector<Interval> transfers_;
  LoopResult& sums_;
  std::array<int, budget_parts> running_{};
  int kernels_ = 0;
  int collectives_ = 0;
  double gap_ns_ = 0;
  std::uint64_t last_correlation_ = 0;
};

}  // namespace

LoopResult time_loop(const profile::Profile& profile, const loops::Loop& loop,
                     std::span<const Id> launches, std::span<const Id> transfers,
                     const std::vector<BudgetPart>& parts) {
  const std::vector<Interval> stretches = loop.stretches();
  const Interval whole{stretches.front().start_ns, stretches.back().end_ns};
  const std::int64_t origin_ns =
      scope::run_of(profile, profile.launches[loop.launches.front()]).clock_origin_ns;
  LoopResult result{.steps = loop.steps.size(),
                    .launches = loop.launches.size(),
                    .from_ns = static_cast<double>(whole.start_ns - origin_ns),
                    .to_ns = static_cast<double>(whole.end_ns - origin_ns),
                    .period_ns = length_ns(loop.periods())};
  result.slowed_steps = std::ranges::count(loop.steps, true, &loops::LoopStep::slowed);
  if (loop.serialized) {
    const auto steps = static_cast<double>(result.steps);
    result.serialized = true;
    result.period_ns = loop.kernel_ns / steps;
    for (const Id row : loop.launches) {
      result.budget_ns[static_cast<std::size_t>(parts[row])] +=
          static_cast<double>(profile.launches[row].duration_ns()) / steps;
    }
    return result;
  }
  const auto launch_of = [&](Id row) -> const profile::Launch& { return profile.launches[row]; };
  const auto first = std::ranges::find_if(
      launches, [&](Id row) { return launch_of(row).end_ns >= whole.start_ns; });
  const auto end = std::ranges::upper_bound(launches, whole.end_ns, {},
                                            [&](Id row) { return launch_of(row).start_ns; });
  Bookkeeper books(loop, transfer_times(profile, transfers), result);
  scope::sweep(
      profile, {first, end}, [&](Interval time) { books.pass(time); },
      [&](Id row) {
        books.enter(launch_of(row), parts[row]);
        return parts[row];
      },
      [&](Id, BudgetPart part) { books.count(part, -1); });

  const double periods = loop.count_periods();
  for (double& time_ns : result.budget_ns) time_ns /= periods;
  for (double* time_ns :
       {&result.period_ns, &result.overlap_ns, &result.short_gaps_ns, &result.long_gaps_ns})
    *time_ns /= periods;
  return result;
}

std::vector<std::vector<const profile::ApiCall*>> waiting_calls(const profile::Profile& profile) {
  static const support::Pattern may_wait("Synchronize|Memcpy");
  std::vector<bool> waits;
  waits.reserve(profile.names.size());
  for (const std::string& name : profile.names) waits.push_back(may_wait.found_in(name));
  std::vector<std::vector<const profile::ApiCall*>> by_process(profile.processes.size());
  for (const profile::ApiCall& call : profile.api_calls) {
    if (waits[call.name]) by_process[call.process].push_back(&call);
  }
  return by_process;
}

void judge_host(const profile::Profile& profile, const loops::Loop& loop,
                std::span<const profile::ApiCall* const> waits, LoopResult& result) {
  // What tracing adds to the host's time for a launch, and for a kernel of a graph, on a slow host.
  constexpr double launch_cost_ns = 5000;
  constexpr double graph_kernel_cost_ns = 300;
  constexpr double least_share_starved = 0.2;
  constexpr double most_share_waiting = 0.1;
  constexpr double least_share_in_graphs = 0.9;
  if (loop.serialized) {
    result.own_idle_ns = result.host_wait_ns = Unknown(serialized_reason);
    return;
  }
  const auto launches = static_cast<double>(result.launches);
  const auto in_graphs = static_cast<double>(std::ranges::count_if(
      loop.launches, [&](Id row) { return profile.launches[row].graph != 0; }));
  result.all_in_graphs = in_graphs >= least_share_in_graphs * launches;
  if (scope::run_of(profile, profile.launches[loop.launches.front()]).source == "memroof") {
    const double cost_ns =
        (launches - in_graphs) * launch_cost_ns + in_graphs * graph_kernel_cost_ns;
    result.own_idle_ns =
        std::min(result[BudgetPart::idle], cost_ns / static_cast<double>(result.steps));
  } else if (!profile.counter_tables.empty()) {
    // The tool that counted the launches made the gaps between them.
    result.short_gaps_ns = result.long_gaps_ns = 0;
  }
  if (waits.empty()) {
    // Gaps may follow waits that the input does not show, unless there are many to a step.
    constexpr std::uint64_t fewest_launches = 10;
    result.host_limited = result.short_gaps_ns >= least_share_starved * result.period_ns &&
                          profile.queue_times.empty() && !result.all_in_graphs &&
                          result.launches >= fewest_launches * result.steps;
    return;
  }
  std::vector<Interval> times;
  times.reserve(waits.size());
  for (const profile::ApiCall* call : waits) times.push_back({call->start_ns, call->end_ns});
  const std::vector<Interval> periods = loop.periods();
  double wait_ns = 0;
  for (const Interval time : merged(std::move(times))) wait_ns += overlap_ns(periods, time);
  result.host_wait_ns = wait_ns / loop.count_periods();
  result.host_limited =
      result.short_gaps_ns + result.long_gaps_ns >= least_share_starved * result.period_ns &&
      *result.host_wait_ns < most_share_waiting * (result.period_ns - result[BudgetPart::idle]);
}

}  // namespace memroof::analysis::summary
