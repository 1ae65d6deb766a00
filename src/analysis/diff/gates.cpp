#include "analysis/diff/gates.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace memroof::analysis::diff {
namespace {

// Matched kernels must hold this much of either run for the totals to be of the same program.
constexpr double least_matched_share = 0.5;
// Without a total, the rows that were judged must hold this much of the later run.
constexpr double least_judged_share = 0.9;

std::string shortfall_of(const Comparison& comparison) {
  for (const Input* input : {&comparison.after, &comparison.before}) {
    if (input->shortfalls.empty()) continue;
    return fmt::format("the {} run is incomplete: {}. Record it again, or give all its files",
                       input == &comparison.after ? "later" : "earlier",
                       fmt::join(input->shortfalls, "; "));
  }
  const auto& before = comparison.before.ranks;
  const auto& after = comparison.after.ranks;
  if (before.empty() || after.empty() || before == after) return {};
  return fmt::format("the runs have different ranks ({} before, {} after). Give the same of both",
                     before.size(), after.size());
}

class Gatekeeper {
 public:
  Gatekeeper(const Comparison& comparison, Gated figure, double limit_pct, double least_share_pct)
      : comparison_(comparison),
        on_time_(figure == Gated::time),
        least_share_pct_(least_share_pct),
        gate_{.figure = figure, .limit_pct = limit_pct} {}

  Gate apply() {
    if (gate_.missing = shortfall_of(comparison_); !gate_.missing.empty()) {
      gate_.status = GateStatus::no_data;
      return std::move(gate_);
    }
    if (change_in(comparison_.job).verdict) judge_job();
    const double moved = work_that_may_have_moved();
    look_at(Kind::kernel, comparison_.kernels, moved);
    if (on_time_) look_at(Kind::transfer, comparison_.transfers, moved);

    if (!gate_.over.empty()) {
      gate_.status = GateStatus::failed;
    } else if (gate_.missing = what_is_missing(); !gate_.missing.empty()) {
      gate_.status = GateStatus::no_data;
    } else if (!gate_.unsure.empty() || !gate_.blind.empty()) {
      gate_.status = GateStatus::within_noise;
    }
    return std::move(gate_);
  }

 private:
  [[nodiscard]] const Change& change_in(const Row& row) const {
    return on_time_ ? row.time_ns : row.bytes;
  }
  [[nodiscard]] double size_of(const Side& side) const {
    return (on_time_ ? side.time_ns : side.bytes).value_or(0);
  }

  // What the later run would take if its job had not changed. Rows' effects are set against it.
  [[nodiscard]] double size_of_run() const {
    const Row& whole = comparison_.unit == Unit::step ? comparison_.job : comparison_.busy;
    if (const auto job = change_in(whole).before) return *job * comparison_.later_steps;
    double size = 0;
    for (const Row& row : comparison_.kernels) size += size_of(row.before);
    return size;
  }

  // What its change, in calls too, adds to the later run.
  [[nodiscard]] double effect_of(const Row& row) const {
    if (on_time_) return row.effect_ns.value_or(0);
    return row.bytes.verdict ? size_of(row.after) - size_of(row.before) * row.before_weight : 0;
  }

  // By how much the figure passes the limit, in its own unit.
  [[nodiscard]] double excess_of(const Change& change) const {
    constexpr double rounding = 1e-6;
    return *change.after - *change.before * (1 + gate_.limit_pct / 100 + rounding);
  }

  [[nodiscard]] bool is_surely_over(const Change& change) const {
    return change.verdict == Verdict::higher && excess_of(change) > change.error;
  }

  void judge_job() {
    const Change& job = change_in(comparison_.job);
    const double excess = excess_of(job);
    ++gate_.judged;
    gate_.host_noise = on_time_ && job.noise > 2 * comparison_.busy.time_ns.noise;
    const bool is_noisy = job.error > -excess && job.pct_of_before(job.error) > gate_.limit_pct;
    // Without a loop, nothing shows that the one long launch is not the regression itself.
    const bool has_stall =
        on_time_ && comparison_.unit != Unit::step && comparison_.job.stall_ns > -excess;
    if (is_surely_over(job)) {
      gate_.over.push_back({Kind::job});
    } else if (excess > 0) {
      gate_.unsure.push_back({Kind::job});
    } else if (is_noisy || has_stall) {
      gate_.blind.push_back({Kind::job});
    }
    // A host that limits the job hides more work on the GPU, but a faster job may well need more.
    if (on_time_ && comparison_.job_holds_idle && gate_.over.empty() &&
        job.verdict != Verdict::lower) {
      ++gate_.judged;
      if (is_surely_over(comparison_.busy.time_ns)) gate_.over.push_back({Kind::busy});
    }
    if (comparison_.rest) {
      ++gate_.judged;
      // The loop's last step may fall on either side.
      const double allowed = gate_.limit_pct / 100 * size_of_run() + *job.after;
      if (effect_of(*comparison_.rest) > allowed) gate_.over.push_back({Kind::rest});
    }
  }

  // That of kernels which are gone, or which are called otherwise now. Another may have taken it
  // on, as it may have the host's: a graph's fixed shapes cost kernel time, and save idle time.
  [[nodiscard]] double work_that_may_have_moved() const {
    double size = 0;
    if (on_time_ && comparison_.job.time_ns.verdict == Verdict::lower) {
      size = std::max(0.0, effect_of(comparison_.busy) - effect_of(comparison_.job)) *
             comparison_.later_steps;
    }
    for (const auto& lone : comparison_.unmatched) {
      if (lone.in_after || lone.kind == Kind::step) continue;
      size += size_of(lone.side) * comparison_.length_ratio;
    }
    for (const auto* rows : {&comparison_.kernels, &comparison_.transfers}) {
      for (const Row& row : *rows) size += row.unlike.empty() ? 0 : std::max(0.0, -effect_of(row));
    }
    return size;
  }

  [[nodiscard]] bool is_minor(const Row& row) const {
    return row.after.time_ns && 100 * *row.after.time_ns <
                                    least_share_pct_ * comparison_.total.after.time_ns.value_or(0);
  }

  void look_at(Kind kind, const std::vector<Row>& rows, double moved) {
    const double least = least_share_pct_ / 100 * size_of_run();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row& row = rows[i];
      const Change& change = change_in(row);
      if (!change.verdict) {
        if (kind == Kind::kernel && !is_minor(row)) {
          gate_.not_judged.push_back({kind, i, std::string(change_in(row).verdict.why())});
        }
        continue;
      }
      std::string reason = row.unlike.empty() && on_time_ ? row.unsteady : row.unlike;
      if (!is_surely_over(change) || effect_of(row) <= least / 10) {
        if (reason.empty()) ++gate_.judged;
        continue;
      }
      if (reason.empty() && effect_of(row) < least) {
        reason = fmt::format("that adds under {:g}% to the job (--min-share)", least_share_pct_);
      } else if (reason.empty() && effect_of(row) < least + moved) {
        reason = "it may have taken on work from elsewhere";
      }
      if (reason.empty()) ++gate_.judged;
      (reason.empty() ? gate_.over : gate_.not_judged).push_back({kind, i, reason});
    }
  }

  // Of the kernels' time; of their calls, if that is unknown.
  template <typename Test>
  [[nodiscard]] double share_of_kernels(Side Row::* side, Test counts) const {
    const Side& all = comparison_.total.*side;
    const auto size = [&](const Side& part) {
      return all.time_ns ? part.time_ns.value_or(0) : static_cast<double>(part.calls);
    };
    double sum = 0;
    for (const auto& row : comparison_.kernels) sum += counts(row) ? size(row.*side) : 0;
    return size(all) > 0 ? sum / size(all) : 0;
  }

  [[nodiscard]] std::string what_is_missing() const {
    const Row& total = comparison_.total;
    if (total.before.calls == 0 && total.after.calls == 0 && gate_.judged > 0) return {};
    if (total.before.calls == 0 || total.after.calls == 0) {
      return fmt::format("no kernel ran {}", total.after.calls == 0 ? "after" : "before");
    }
    const auto any = [](const Row&) { return true; };
    const double matched =
        std::max(share_of_kernels(&Row::before, any), share_of_kernels(&Row::after, any));
    const bool has_total = change_in(comparison_.job).verdict.has_value();
    const bool same_job = comparison_.same_work || comparison_.unit == Unit::step;
    if (has_total && (same_job || matched >= least_matched_share)) return {};
    const auto compared = [&](const Row& row) {
      return change_in(row).verdict && row.unlike.empty();
    };
    if (!has_total && share_of_kernels(&Row::after, compared) >= least_judged_share) return {};
    if (!has_total) {
      return fmt::format("{} ({}). {}", on_time_ ? "times are missing" : "HBM bytes are missing",
                         change_in(comparison_.job).verdict.why(),
                         on_time_ ? "Select kernels that have them with --kernel"
                                  : "Record both runs with counters, or select kernels that have "
                                    "them with --kernel");
    }
    return fmt::format(
        "{}. Name their counterparts with --pair or --group, or give --totals if both runs did the "
        "same work",
        comparison_.kernels.empty()
            ? "no kernels match"
            : fmt::format("kernels that take {:.0f}% of the time are unmatched",
                          std::floor(100 - 100 * matched)));
  }

  const Comparison& comparison_;
  bool on_time_;
  double least_share_pct_;
  Gate gate_;
};

}  // namespace

Gate apply_gate(const Comparison& comparison, Gated figure, double limit_pct,
                double least_share_pct) {
  return Gatekeeper(comparison, figure, limit_pct, least_share_pct).apply();
}

}  // namespace memroof::analysis::diff
