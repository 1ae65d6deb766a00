#include "report/perfetto_trace.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "profile/correlation_index.hpp"
#include "report/perfetto/clock.hpp"
#include "report/perfetto/lanes.hpp"
#include "report/short_names.hpp"
#include "support/messages.hpp"

namespace memroof::report::perfetto {
namespace {

using profile::Id;
using profile::Profile;

std::string process_title(const Profile& profile, const profile::Process& process) {
  std::string title = process.rank ? fmt::format("rank {}", *process.rank) : "process";
  if (process.pid) title += fmt::format(", pid {}", *process.pid);
  if (const auto& host = profile.runs[process.run].host; !host.empty()) title += " on " + host;
  return title;
}

std::string device_title(const Profile& profile, Id id) {
  const profile::Device& device = profile.devices[id];
  return fmt::format(
      "GPU {}{}{}{}", id, device.name.empty() ? "" : ": ", device.name,
      profile.runs[device.run].has_timeline ? "" : " (no timeline: only durations have a meaning)");
}

std::string transfer_title(const profile::Transfer& transfer) {
  if (transfer.kind == profile::TransferKind::fill || transfer.direction == Direction::unknown)
    return std::string(word_of(transfer.kind));
  return fmt::format("{} {}", word_of(transfer.kind), phrase_for(transfer.direction));
}

class TraceWriter {
 public:
  TraceWriter(std::ostream& out, const Profile& profile, const TimeWindow& window)
      : profile_(&profile),
        clock_(profile, window),
        file_(out, fmt::format(R"("origin_at_ns":{})", clock_.origin_ns())) {
    for (const auto& process : profile.processes)
      process_pids_.push_back(file_.add_process(process_title(profile, process)));
    for (Id id = 0; id < profile.devices.size(); ++id)
      device_pids_.push_back(file_.add_process(device_title(profile, id)));
    for (const auto& name : profile.names) names_.push_back(json_string(name));
  }

  void write(const RateSteps& rates) {
    write_host();
    write_launches();
    write_transfers();
    write_sampling_gaps();
    rates([&](const analysis::RateStep& step) { write_rate(step); });
    end_rate();
    file_.finish();
  }

 private:
  // Visits the rows in the window, in the order that Lanes needs.
  template <typename Row, typename Visit>
  void in_order(const std::vector<Row>& rows, Visit visit) {
    std::vector<Id> order;
    for (Id row = 0; row < rows.size(); ++row) {
      if (clock_.in_file(rows[row])) order.push_back(row);
    }
    const auto key = [&](Id row) {
      return std::pair(rows[row].start_ns, rows[row].start_ns - rows[row].end_ns);
    };
    if (!std::ranges::is_sorted(order, {}, key)) std::ranges::stable_sort(order, {}, key);
    support::Progress progress("writing the timeline");
    for (std::size_t done = 0; done < order.size(); ++done) {
      visit(rows[order[done]], *clock_.in_file(rows[order[done]]));
      if (done % 65536 == 0)
        progress.update(static_cast<double>(done) / static_cast<double>(order.size()));
    }
  }

  Track host_slice(const profile::HostSpan& span, Interval at, std::string_view category,
                   std::string_view arguments) {
    const std::tuple key(process_pids_[span.process], span.process, span.thread, category);
    auto lanes = lanes_.find(key);
    if (lanes == lanes_.end())
      lanes = lanes_
                  .try_emplace(key, file_, std::get<0>(key),
                               fmt::format("thread {} {}s", span.thread, category), true)
                  .first;
    const Track track = lanes->second.place(at.start_ns, at.end_ns);
    file_.slice(track, category, names_[span.name], at.start_ns, at.duration_ns(), arguments);
    return track;
  }

  void write_host() {
    in_order(profile_->ranges,
             [&](const auto& range, Interval at) { host_slice(range, at, "range", ""); });
    const profile::OperatorCall* last = nullptr;
    in_order(profile_->operator_calls, [&](const auto& call, Interval at) {
      const auto identity = [](const profile::OperatorCall& row) {
        return std::tie(row.start_ns, row.end_ns, row.name, row.process, row.thread);
      };
      if (last != nullptr && identity(*last) == identity(call)) return;
      last = &call;
      host_slice(call, at, "operator",
                 call.inputs == profile::no_id ? "" : R"("inputs":)" + names_[call.inputs]);
    });
    call_threads_.resize(profile_->api_calls.size());
    in_order(profile_->api_calls, [&](const auto& call, Interval at) {
      call_threads_[&call - profile_->api_calls.data()] =
          host_slice(call, at, "call", fmt::format(R"("correlation":{})", call.correlation)).tid;
    });
  }

  void device_slice(const profile::Work& work, Interval at, std::string_view category,
                    std::string_view name, std::string arguments) {
    const std::tuple key(device_pids_[work.device], work.process, work.stream, category);
    auto lanes = lanes_.find(key);
    if (lanes == lanes_.end()) {
      const std::string owner =
          profile_->processes.size() > 1
              ? process_title(*profile_, profile_->processes[work.process]) + ": "
              : "";
      lanes = lanes_
                  .try_emplace(key, file_, std::get<0>(key),
                               fmt::format("{}stream {} {}s", owner, work.stream, category), false)
                  .first;
    }
    if (work.correlation != 0) arguments += fmt::format(R"(,"correlation":{})", work.correlation);
    if (work.graph != 0) arguments += fmt::format(R"(,"graph":{})", work.graph);
    if (const auto* times = queue_times_.of(work);
        times != nullptr && times->queued_ns != profile::no_time)
      arguments += fmt::format(R"(,"queue_ns":{})", work.start_ns - times->queued_ns);
    const Track track = lanes->second.place(at.start_ns, at.end_ns);
    file_.slice(track, category, name, at.start_ns, at.duration_ns(), arguments);

    const profile::ApiCall* call = calls_.of(work);
    const auto called = call != nullptr ? clock_.in_file(*call) : std::nullopt;
    if (!called) return;
    file_.flow({process_pids_[call->process], call_threads_[call - profile_->api_calls.data()]},
               called->start_ns, track, at.start_ns);
  }

  void write_launches() {
    constexpr std::size_t longest_name = 200;  // a name is repeated for each launch
    auto names = short_names_of(profile_->kernels, longest_name);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const std::string& full_name = profile_->kernels[i].name;
      names[i] = json_string(full_name.size() <= longest_name ? full_name : names[i]);
    }
    in_order(profile_->launches, [&](const profile::Launch& launch, Interval at) {
      std::string arguments = fmt::format(R"("dispatch":{})", launch.dispatch);
      if (const auto& shape = profile_->shapes[launch.shape];
          shape.grid[0] != 0 && shape.block[0] != 0)
        arguments += fmt::format(R"(,"grid":"{}","block":"{}")", fmt::join(shape.grid, "x"),
                                 fmt::join(shape.block, "x"));
      if (launch.replayed) arguments += R"(,"replayed":true)";
      device_slice(launch, at, "kernel", names[launch.kernel], std::move(arguments));
    });
  }

  void write_transfers() {
    in_order(profile_->transfers, [&](const profile::Transfer& transfer, Interval at) {
      std::string arguments =
          fmt::format(R"("bytes":{})", transfer.bytes ? std::to_string(*transfer.bytes) : "null");
      if (transfer.host_memory > profile::HostMemory::none)
        arguments += fmt::format(R"(,"host_memory":"{}")", word_of(transfer.host_memory));
      device_slice(transfer, at, "transfer", json_string(transfer_title(transfer)),
                   std::move(arguments));
    });
  }

  // A counter track cannot say "unknown", and shows 0 there.
  void write_sampling_gaps() {
    for (const auto& series : profile_->sample_series) {
      Lanes gaps(file_, device_pids_[series.device], "not sampled", false);
      for (std::size_t i = 1; i < series.size(); ++i) {
        if (series.end_ns[i - 1] >= series.start_ns[i]) continue;
        if (const auto at = clock_.in_file(profile_->devices[series.device].run,
                                           series.end_ns[i - 1], series.start_ns[i]))
          file_.slice(gaps.place(at->start_ns, at->end_ns), "loss", R"("bandwidth unknown")",
                      at->start_ns, at->duration_ns());
      }
    }
  }

  void write_rate(analysis::RateStep step) {
    const auto at = clock_.in_file(profile_->devices[step.device].run, step.start_ns, step.end_ns);
    if (!at) return;
    const bool continues = last_rate_ && last_rate_->device == step.device &&
                           last_rate_->track.label == step.track.label &&
                           last_rate_->end_ns == at->start_ns;
    if (!continues) end_rate();
    if (!continues || last_rate_->bytes_per_s != step.bytes_per_s)
      file_.rate(device_pids_[step.device], step.track.label,
                 std::max<std::int64_t>(at->start_ns, 0), step.bytes_per_s);
    step.end_ns = at->end_ns;
    last_rate_ = step;
  }

  void end_rate() {
    if (last_rate_)
      file_.rate(device_pids_[last_rate_->device], last_rate_->track.label,
                 std::max<std::int64_t>(last_rate_->end_ns, 0), 0);
  }

  const Profile* profile_;
  Clock clock_;
  EventFile file_;
  profile::CorrelationIndex<profile::ApiCall> calls_{profile_->api_calls};
  profile::CorrelationIndex<profile::QueueTimes> queue_times_{profile_->queue_times};
  std::vector<std::uint32_t> process_pids_, device_pids_, call_threads_;
  std::vector<std::string> names_;  // quoted
  // By pid, process, thread or stream, and category.
  std::map<std::tuple<std::uint32_t, Id, std::uint32_t, std::string_view>, Lanes> lanes_;
  std::optional<analysis::RateStep> last_rate_;  // its end is in the file's time
};

}  // namespace
}  // namespace memroof::report::perfetto

namespace memroof::report {

void write_perfetto(std::ostream& out, const profile::Profile& profile, const RateSteps& rates,
                    const TimeWindow& window) {
  perfetto::TraceWriter(out, profile, window).write(rates);
}

}  // namespace memroof::report
