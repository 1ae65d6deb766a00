#include "analysis/diff/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diff/caveats.hpp"
#include "analysis/diff/gates.hpp"
#include "analysis/diff/job.hpp"
#include "analysis/diff/row.hpp"
#include "support/error.hpp"

namespace memroof::analysis::diff {
namespace {

std::vector<DevicePair> device_pairs(const Input& before, const Input& after, bool per_device) {
  if (!per_device) return {DevicePair{}};
  if (before.devices.size() != after.devices.size()) {
    throw support::UserError(
        fmt::format("--per-device needs as many devices in both runs, but BEFORE used {} and AFTER "
                    "{}. Leave it out to add each run's devices up.",
                    before.devices.size(), after.devices.size()));
  }
  std::vector<DevicePair> pairs;
  pairs.reserve(before.devices.size());
  for (std::size_t i = 0; i < before.devices.size(); ++i) {
    pairs.push_back({before.devices[i].id, after.devices[i].id});
  }
  return pairs;
}

// Transfers of one direction come in all sizes, so the mean of one says little.
bool is_per_call(Kind kind, const Pair& pair, const Settings& settings) {
  return kind == Kind::step ||
         (kind == Kind::kernel && pair.has_like_calls() && !settings.same_work);
}

// A change within noise is no change, however large its kernel.
std::vector<Row> by_effect(std::vector<Row> rows) {
  std::ranges::stable_sort(rows, std::greater{}, [](const Row& row) {
    return std::pair(row.changed(), row.changed() ? std::abs(row.effect_ns.value_or(0))
                                                  : row.after.time_ns.value_or(0));
  });
  return rows;
}

std::vector<Row> rows_of(Kind kind, const std::vector<Pair>& pairs, const Settings& settings,
                         Comparison& comparison) {
  std::vector<Row> rows;
  for (const auto& pair : pairs) {
    if (!pair.matched()) {
      const bool in_after = pair.after.calls > 0;
      comparison.unmatched.push_back({kind, in_after, (in_after ? pair.after : pair.before).side(),
                                      pair.ambiguous, pair.candidates});
      continue;
    }
    Row row = compare_work(kind, pair.before, pair.after,
                           {.per_call = is_per_call(kind, pair, settings),
                            .before_weight = pair.weight,
                            .noise = settings.noise});
    row.name = pair.after.names.front();
    row.matched_by = pair.by;
    row.is_group = pair.is_group();
    row.recounted = kind == Kind::kernel && row.per_call && pair.is_recounted(settings.noise);
    add_row_caveats(pair, settings.noise, row);
    rows.push_back(std::move(row));
  }
  return by_effect(std::move(rows));
}

// Code that only one run has did no work in the other.
std::vector<Row> group_rows(std::vector<Pair> pairs, const Settings& settings) {
  std::vector<Row> rows;
  for (Pair& pair : pairs) {
    const std::string name = (pair.after.calls > 0 ? pair.after : pair.before).names.front();
    for (auto [absent, present] :
         {std::tie(pair.before, pair.after), std::tie(pair.after, pair.before)}) {
      if (absent.calls > 0) continue;
      absent.devices = present.devices;
      absent.time_ns = present.time_ns.transform([](const Estimate&) { return Estimate{}; });
      absent.traffic[Level::hbm] =
          present.traffic[Level::hbm].transform([](const Traffic& hbm) { return scaled(hbm, 0); });
    }
    Row row =
        compare_work(Kind::code, pair.before, pair.after,
                     {.per_call = false, .before_weight = pair.weight, .noise = settings.noise});
    row.name = name;
    if (pair.matched()) row.matched_by = pair.by;
    rows.push_back(std::move(row));
  }
  return by_effect(std::move(rows));
}

double matched_ns(const std::vector<Pair>& pairs) {
  double time_ns = 0;
  for (const Pair& pair : pairs) time_ns += pair.matched() ? pair.after.known_ns() : 0;
  return time_ns;
}

class Comparer {
 public:
  Comparer(const MeasuredRun& before, const MeasuredRun& after, const Settings& settings)
      : before_(before),
        after_(after),
        settings_(settings),
        devices_(device_pairs(before.input, after.input, settings.per_device)),
        kernels_(match_kernels(before, after, settings.pairings)),
        transfers_(match_by_name(before.work.transfers, after.work.transfers)) {}

  [[nodiscard]] Readings readings() const {
    if (settings_.same_work) return {};
    const std::vector<DevicePair> all(1);
    return readings_of(before_, after_, paired(false, all),
                       before_.loop && after_.loop ? paired(true, all) : PairedWork{},
                       settings_.lengths_differ, settings_.noise);
  }

  [[nodiscard]] Comparison compare(const Reading& reading) const {
    const bool by_step = reading.unit == Unit::step;
    Comparison comparison{.before = before_.input,
                          .after = after_.input,
                          .filter = after_.filter,
                          .unit = reading.unit,
                          .length_ratio = reading.call_ratio,
                          .same_work = settings_.same_work,
                          .per_device = settings_.per_device && devices_.size() > 1};
    if (by_step) {
      comparison.later_steps = after_.loop->steps / reading.after_steps;
      comparison.length_ratio =
          comparison.later_steps / (before_.loop->steps / reading.before_steps);
    }
    PairedWork work = paired(by_step, devices_);
    for (auto* list : {&work.kernels, &work.transfers}) {
      for (Pair& pair : *list) {
        settle_times(pair);
        pair.weight = weight_of(pair, reading, comparison);
      }
    }
    add_groups(reading, comparison);
    const auto totals = totals_of(before_.input, after_.input, work.kernels, !by_step);
    comparison.total = total_row(totals, settings_.noise);
    add_job(before_, after_, work, totals, reading, settings_, comparison);
    comparison.kernels = rows_of(Kind::kernel, work.kernels, settings_, comparison);
    comparison.steps = rows_of(
        Kind::step,
        pairs_of(match_steps(before_.steps, after_.steps), before_.steps, after_.steps, devices_),
        settings_, comparison);
    comparison.transfers = rows_of(Kind::transfer, work.transfers, settings_, comparison);
    std::ranges::stable_sort(comparison.unmatched, std::greater{},
                             [](const Unmatched& lone) { return lone.side.time_ns; });
    for (const auto& [figure, limit_pct] :
         {std::pair(Gated::time, settings_.slower_limit_pct),
          std::pair(Gated::traffic, settings_.traffic_limit_pct)}) {
      if (!limit_pct) continue;
      comparison.gates.push_back(
          apply_gate(comparison, figure, *limit_pct, settings_.least_share_pct));
    }
    return comparison;
  }

 private:
  [[nodiscard]] PairedWork paired(bool in_loop, const std::vector<DevicePair>& devices) const {
    const Workload& before = in_loop ? before_.loop->work : before_.work;
    const Workload& after = in_loop ? after_.loop->work : after_.work;
    return {pairs_of(kernels_, before.kernels, after.kernels, devices),
            pairs_of(transfers_, before.transfers, after.transfers, devices)};
  }

  void add_groups(const Reading& reading, Comparison& comparison) const {
    const bool by_step = reading.unit == Unit::step;
    const Workload& before = by_step ? before_.loop->work : before_.work;
    const Workload& after = by_step ? after_.loop->work : after_.work;
    comparison.by = after_.by;
    if (before.groups.empty() || after.groups.empty()) return;
    const auto paired_by = [&](std::vector<Work> Workload::* list) {
      return pairs_of(match_groups(before.*list, after.*list), before.*list, after.*list, devices_);
    };
    std::vector<Pair> pairs = paired_by(&Workload::groups);
    // A compiled model has its lines, but not its modules.
    if (auto lines = paired_by(&Workload::lines); matched_ns(lines) > 2 * matched_ns(pairs)) {
      pairs = std::move(lines);
      comparison.by = Grouping::line;
    }
    for (Pair& pair : pairs) {
      settle_times(pair);
      pair.weight = by_step ? weight_of(pair, reading, comparison) : reading.call_ratio;
    }
    comparison.groups = group_rows(std::move(pairs), settings_);
    if (comparison.by != Grouping::buffer) return;
    std::ranges::stable_sort(comparison.groups, std::greater{}, [](const Row& row) {
      return std::abs(row.bytes.after.value_or(0) - row.bytes.before.value_or(0));
    });
  }

  static double weight_of(const Pair& pair, const Reading& reading, const Comparison& comparison) {
    if (reading.unit == Unit::run || pair.before.calls == 0) return 1;
    if (reading.unit == Unit::call) {
      return pair.has_like_calls() ? pair.call_ratio() : reading.call_ratio;
    }
    // Devices differ in how many of their steps are in the loop.
    const auto jobs = [](const Work& work, double steps_a_job) {
      return static_cast<double>(work.calls) / work.calls_a_step / steps_a_job;
    };
    return (pair.matched() ? jobs(pair.after, reading.after_steps) : comparison.later_steps) /
           jobs(pair.before, reading.before_steps);
  }

  const MeasuredRun& before_;
  const MeasuredRun& after_;
  const Settings& settings_;
  std::vector<DevicePair> devices_;
  Matching kernels_;
  Matching transfers_;
};

}  // namespace

Comparison compare(const MeasuredRun& before, const MeasuredRun& after, const Settings& settings) {
  const Comparer comparer(before, after, settings);
  const Readings readings = comparer.readings();
  Comparison comparison = comparer.compare(readings.likeliest);
  add_run_caveats(before, after, readings, comparison);
  if (!readings.other || comparison.gates.empty()) return comparison;
  const std::vector<Gate> others = comparer.compare(*readings.other).gates;
  for (std::size_t i = 0; i < others.size(); ++i) {
    Gate& gate = comparison.gates[i];
    if (gate.status == others[i].status || gate.status == GateStatus::no_data) continue;
    gate = {gate.figure, gate.limit_pct, GateStatus::no_data};
    gate.missing = readings.doubt;
  }
  return comparison;
}

}  // namespace memroof::analysis::diff
