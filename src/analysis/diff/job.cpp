#include "analysis/diff/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/diff/row.hpp"
#include "support/units.hpp"

namespace memroof::analysis::diff {
namespace {

using support::format_time;

// How much of the idle time may differ between two runs of one program. The host decides it, and a
// whole span has the set-up in it too.
constexpr double step_idle_noise = 0.25;
constexpr double span_idle_noise = 0.5;

// One run's side of the job.
struct Job {
  Work work;  // with the times of its kernels and transfers added up
  std::optional<Estimate> busy_ns;
  std::optional<Estimate> wall_ns;  // if there is a timeline
  double waiting_ns = 0;
  double transfers_ns = 0;
  std::vector<float> busy_steps_ns;
  std::vector<float> wall_steps_ns;
  double stall_ns = 0;  // left out of those times
  std::optional<double> peak_bytes_per_s;
};

// A wait for other GPUs is not this one's doing, but a further collective is.
bool only_waits_can_differ(const std::vector<Pair>& kernels, double noise_pct) {
  double before = 0;
  double after = 0;
  for (const Pair& pair : kernels) {
    if (pair.before.communication) before += static_cast<double>(pair.before.calls) * pair.weight;
    if (pair.after.communication) after += static_cast<double>(pair.after.calls);
  }
  return std::abs(after - before) <= noise_pct / 100 * before;
}

std::optional<double> joint_peak_of(const Input& input) {
  double sum = 0;
  for (const auto& device : input.devices) {
    if (!device.hbm_peak_bytes_per_s || (input.devices.size() > 1 && !device.window_ns)) return {};
    sum += *device.hbm_peak_bytes_per_s;
  }
  return sum;
}

void add_transfer_bytes(const Work& transfer, double weight, Work& job) {
  constexpr double most_share_unsized = 0.1;
  auto& hbm = job.traffic[Level::hbm];
  if (hbm && transfer.bytes()) {
    if (hbm->bytes) *hbm->bytes += *transfer.bytes() * transfer.hbm_passes * weight;
    hbm->read_bytes = hbm->write_bytes = {};
  } else if (hbm && transfer.known_ns() * weight > most_share_unsized * job.known_ns()) {
    hbm = Unknown("the input does not give the size of every transfer");
  }
}

Job added_up(const Work& kernels, const PairedWork& work, Work Pair::* side, bool with_waiting) {
  const auto weight = [&](const Pair& pair) { return side == &Pair::before ? pair.weight : 1; };
  Job job{kernels};
  job.work.traffic = {};
  job.work.traffic[Level::hbm] = kernels.traffic[Level::hbm];
  if (kernels.calls == 0 && !work.transfers.empty()) {
    job.work.time_ns = Estimate{};
    job.work.traffic[Level::hbm] = Traffic{.bytes = 0, .method = Method::modelled};
  }
  Estimate sum;
  for (const auto* list : {&work.kernels, &work.transfers}) {
    for (const Pair& pair : *list) {
      const Work& part = pair.*side;
      if (!part.time_ns) continue;
      if (part.communication) job.waiting_ns += part.known_ns() * weight(pair);
      if (part.communication && !with_waiting) continue;
      sum = independent_sum(sum, part.time_ns->times(weight(pair)));
      job.stall_ns += part.left_out_ns;
    }
  }
  if (job.work.time_ns) job.work.time_ns = job.busy_ns.emplace(sum);
  for (const Pair& pair : work.transfers) {
    if ((pair.*side).calls > 0) add_transfer_bytes(pair.*side, weight(pair), job.work);
    job.transfers_ns += (pair.*side).known_ns() * weight(pair);
  }
  return job;
}

void set_span(Job& job, const Timing& timing, bool with_waiting) {
  if (!job.busy_ns) return;
  job.waiting_ns = timing.waiting_ns[0];
  const double busy_ns = timing.busy_ns[0] + (with_waiting ? job.waiting_ns : 0);
  // Work that runs side by side adds less than its own time, and so do its errors.
  const double scale = busy_ns / (job.busy_ns->value + job.stall_ns);
  if (std::isfinite(scale)) job.busy_ns = job.busy_ns->times(scale);
  job.wall_ns = job.busy_ns;
  job.wall_ns->value += std::max(0.0, timing.own_ns() - timing.busy_ns[0]);
}

// The job is `steps` of the loop's. `jobs` of them are in its totals.
void set_steps(Job& job, const MainLoop& loop, double steps, double jobs, bool with_waiting) {
  const Timing& timing = loop.timing;
  for (std::size_t i = 0; i < timing.wall_ns.size(); ++i) {
    const float waiting_ns = timing.waiting_ns[i];
    job.wall_steps_ns.push_back(timing.wall_ns[i] - (with_waiting ? 0 : waiting_ns));
    job.busy_steps_ns.push_back(timing.busy_ns[i] + (with_waiting ? waiting_ns : 0));
  }
  job.stall_ns = cut_stall(job.wall_steps_ns);
  cut_stall(job.busy_steps_ns);
  job.wall_ns = mean_step(job.wall_steps_ns).times(steps);
  job.busy_ns = mean_step(job.busy_steps_ns).times(steps);
  job.waiting_ns = mean_time(timing.waiting_ns).value * steps;
  job.work.calls = static_cast<std::uint64_t>(std::round(loop.steps / steps));
  job.transfers_ns /= jobs;
  job.work.unrepeated_ns = job.work.left_out_ns = 0;
  if (auto& hbm = job.work.traffic[Level::hbm]) hbm = scaled(*hbm, 1 / jobs);
}

// A pattern that both runs share, such as a longer tenth step, is no noise.
void discount_pattern(std::span<const float> before_ns, std::span<const float> after_ns,
                      Estimate& before, Estimate& after) {
  const auto paired = paired_error(before_ns, after_ns);
  if (!paired) return;
  const double error = *paired / static_cast<double>(after_ns.size());
  const Estimate later = mean_time(after_ns);
  if (error >= std::hypot(mean_time(before_ns).error, later.error) / 2) return;
  const double scaled_error = error * after.value / later.value;
  if (scaled_error >= std::hypot(before.error, after.error)) return;
  before.error = 0;
  after.error = scaled_error;
}

Row job_row(Kind kind, const Job& before, const Job& after, std::optional<Estimate> Job::* time,
            const RunToRun& noise) {
  const auto work_of = [&](const Job& job) {
    Work work = job.work;
    work.time_ns = {job.*time, job.work.time_ns.why()};
    if (auto& hbm = work.traffic[Level::hbm]) {
      const bool known = job.peak_bytes_per_s && hbm->bytes && work.known_ns() > 0;
      hbm->pct_of_peak =
          known ? 1e11 * *hbm->bytes / work.known_ns() / *job.peak_bytes_per_s : Known<double>();
    }
    return work;
  };
  Row row =
      compare_work(kind, work_of(before), work_of(after), {.per_call = false, .noise = noise});
  row.stall_ns = after.stall_ns - before.stall_ns;
  if (!row.time_ns.differs()) return row;
  // To speak of HBM's bytes and rate would mislead where most of the change is not in kernels.
  const auto idle_ns = [&](const Job& job) { return (job.*time)->value - job.busy_ns->value; };
  for (const auto& [cause, what, from_ns, to_ns] :
       {std::tuple(Cause::idle, "Idle time", idle_ns(before), idle_ns(after)),
        std::tuple(Cause::transfers, "Time in transfers", before.transfers_ns,
                   after.transfers_ns)}) {
    const double share = (to_ns - from_ns) / *row.effect_ns;
    const std::string change =
        fmt::format("{} went from {} to {}", what, format_time(from_ns), format_time(to_ns));
    if (share <= 0.5) {
      if (row.split && std::abs(share) > 0.2)
        row.notes.push_back(change + ", which counts as a change of rate.");
      continue;
    }
    row.cause = cause;
    row.split = Unknown("most of the change is not in kernels");
    row.notes.push_back(change + ".");
    break;
  }
  return row;
}

std::optional<Row> rest_row(const MainLoop& before, const MainLoop& after, double length_ratio,
                            const RunToRun& noise) {
  if (before.rest.calls + after.rest.calls == 0) return std::nullopt;
  const auto or_nothing = [](Work work) {
    if (work.calls > 0) return work;
    work.time_ns = Estimate{};
    work.traffic[Level::hbm] = Traffic{.bytes = 0};
    return work;
  };
  // It may grow with the run, as an evaluation does, or come once.
  const double call_ratio = static_cast<double>(after.rest.calls) /
                            static_cast<double>(std::max<std::uint64_t>(before.rest.calls, 1));
  const auto [least, most] = std::minmax({1.0, length_ratio});
  Row row = compare_work(
      Kind::rest, or_nothing(before.rest), or_nothing(after.rest),
      {.per_call = false, .before_weight = std::clamp(call_ratio, least, most), .noise = noise});
  row.name = "work beside the loop";
  row.before.names = row.after.names = {};
  return row;
}

void warn_of_unjudged_growth(const Job& before, const Job& after, const MeasuredRun& earlier,
                             const MeasuredRun& later, bool with_waiting, const RunToRun& noise,
                             Comparison& comparison) {
  const double least_ns = noise.time_pct / 100 * comparison.job.time_ns.before.value_or(0);
  if (!with_waiting && after.waiting_ns - before.waiting_ns > least_ns) {
    comparison.warnings.push_back(
        {"collectives-longer"_id,
         fmt::format("The time in collectives grew from {} to {}{}. It is not judged, as they wait "
                     "for other GPUs and the network. Compare all ranks to find a slow one.",
                     format_time(before.waiting_ns), format_time(after.waiting_ns),
                     comparison.unit == Unit::step ? " a step" : "")});
  }
  if (comparison.unit != Unit::step) return;
  if (later.loop->set_up_ns - earlier.loop->set_up_ns > least_ns * comparison.later_steps) {
    comparison.warnings.push_back(
        {"set-up-longer"_id,
         fmt::format("The GPU's work before the main loop grew from {} to {}. It is not judged; "
                     "--whole-run includes it.",
                     format_time(earlier.loop->set_up_ns), format_time(later.loop->set_up_ns))});
  }
  for (const Job* job : {&before, &after}) {
    if (job->stall_ns <= least_ns * comparison.later_steps) continue;
    comparison.job.notes.push_back(fmt::format("One step {} stalled for {}, which is left out.",
                                               job == &after ? "after" : "before",
                                               format_time(job->stall_ns)));
  }
}

}  // namespace

void add_job(const MeasuredRun& before, const MeasuredRun& after, const PairedWork& work,
             const KernelTotals& totals, const Reading& reading, const Settings& settings,
             Comparison& comparison) {
  const RunToRun& noise = settings.noise;
  const bool with_waiting = !only_waits_can_differ(work.kernels, noise.time_pct);
  Job earlier = added_up(totals.before, work, &Pair::before, with_waiting);
  Job later = added_up(totals.after, work, &Pair::after, with_waiting);
  earlier.peak_bytes_per_s = joint_peak_of(before.input);
  later.peak_bytes_per_s = joint_peak_of(after.input);
  const bool by_step = reading.unit == Unit::step;
  if (by_step) {
    set_steps(earlier, *before.loop, reading.before_steps, comparison.later_steps, with_waiting);
    set_steps(later, *after.loop, reading.after_steps, comparison.later_steps, with_waiting);
    discount_pattern(earlier.wall_steps_ns, later.wall_steps_ns, *earlier.wall_ns, *later.wall_ns);
    discount_pattern(earlier.busy_steps_ns, later.busy_steps_ns, *earlier.busy_ns, *later.busy_ns);
    if (before.loop->sampled && after.loop->sampled) {
      earlier.work.traffic[Level::hbm] = scaled(*before.loop->sampled, reading.before_steps);
      later.work.traffic[Level::hbm] = scaled(*after.loop->sampled, reading.after_steps);
    }
    comparison.rest = rest_row(*before.loop, *after.loop, comparison.length_ratio, noise);
  } else if (reading.unit == Unit::run && before.timing && after.timing) {
    set_span(earlier, *before.timing, with_waiting);
    set_span(later, *after.timing, with_waiting);
  }

  // Between selected kernels, the others run.
  comparison.job_holds_idle =
      earlier.wall_ns && later.wall_ns && !settings.ignore_idle && !after.filter.names_kernels();
  if (comparison.job_holds_idle) {
    const double idle_ns = std::min(earlier.wall_ns->value - earlier.busy_ns->value,
                                    later.wall_ns->value - later.busy_ns->value);
    const double share = by_step ? step_idle_noise : span_idle_noise;
    if (!noise.given) later.wall_ns->assumed = std::max(later.wall_ns->assumed, share * idle_ns);
  }
  comparison.busy = job_row(Kind::busy, earlier, later, &Job::busy_ns, noise);
  comparison.busy.name = by_step ? "the GPU's work in a step" : "the GPU's work";
  comparison.job = comparison.job_holds_idle
                       ? job_row(Kind::job, earlier, later, &Job::wall_ns, noise)
                       : comparison.busy;
  comparison.job.kind = Kind::job;
  if (comparison.job_holds_idle) comparison.job.name = by_step ? "a step" : "the whole run";
  warn_of_unjudged_growth(earlier, later, before, after, with_waiting, noise, comparison);
}

}  // namespace memroof::analysis::diff
