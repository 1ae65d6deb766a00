#include "analysis/time_chart/time_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "analysis/kernel_index.hpp"
#include "analysis/scope/selection.hpp"
#include "analysis/time_chart/axis.hpp"
#include "devices/hardware.hpp"

namespace memroof::analysis::time_chart {
namespace {

using profile::Id;

constexpr std::size_t most_stream_lanes = 8;  // of one device; the other streams share one more

using Stream = std::tuple<Id, Id, std::uint32_t>;  // the device, the process and its stream

Stream stream_of(const profile::Work& work) { return {work.device, work.process, work.stream}; }

std::string process_name(const profile::Profile& profile, Id id) {
  const profile::Process& process = profile.processes[id];
  if (process.rank) return fmt::format("rank {}", *process.rank);
  return process.pid ? fmt::format("pid {}", *process.pid) : fmt::format("process {}", id);
}

std::string_view lane_name(const profile::Transfer& transfer) {
  if (transfer.kind == profile::TransferKind::fill) return "fills";
  return transfer.direction == Direction::unknown ? "copies" : phrase_for(transfer.direction);
}

Slice slice_over(const Interval& time) {
  const std::int64_t length_ns = time.end_ns - time.start_ns;
  return {.start_ns = time.start_ns,
          .end_ns = time.end_ns,
          .busy_ns = length_ns,
          .longest_ns = static_cast<float>(length_ns)};
}

class ChartMaker {
 public:
  ChartMaker(const Analysis& analysis, const Filter& filter)
      : profile_(analysis.profile()), selected_(analysis.select(filter)) {
    const profile::Profile& profile = profile_;
    const scope::WorkSet work = selected_.in_time_order(profile);
    const scope::Split by_device(profile, work, &profile::Work::device);
    for (Id device = 0; device < profile.devices.size(); ++device) {
      const Axis& axis = axes_.emplace_back(profile, device, by_device[device], filter.active());
      if (axis.span()) chart_.devices[device] = *axis.span();
    }
  }

  // Samples hold the traffic of what the filter left out, so that work is drawn too.
  void add_work(const Result& result) {
    const scope::WorkSet all = scope::Selection{std::vector(profile_.launches.size(), true),
                                                std::vector(profile_.transfers.size(), true)}
                                   .in_time_order(profile_);
    add_launches(all.launches, result);
    add_transfers(all.transfers);
    add_steps(result.steps);
  }

  void add_rate(const RateStep& step) {
    const auto time = axes_[step.device].place(step.start_ns, step.end_ns);
    if (!time || time->end_ns == time->start_ns) return;
    auto& tracks = chart_.rates.rows;
    // Several series of samples may follow each other on one track. Where a clock was corrected, a
    // sample starts a little before the last one ends.
    const auto continues = [&](const Track& track) {
      return track.device == step.device && track.label == step.track.label &&
             track.pieces.back().end_ns <= std::midpoint(time->start_ns, time->end_ns);
    };
    if (tracks.empty() || !continues(tracks[current_track_])) {
      current_track_ =
          static_cast<std::size_t>(std::ranges::find_if(tracks, continues) - tracks.begin());
    }
    if (current_track_ == tracks.size())
      tracks.push_back({step.device, std::string(step.track.label), step.source, step.track.kind});
    const auto& pieces = tracks[current_track_].pieces;
    const Interval own{
        pieces.empty() ? time->start_ns : std::max(time->start_ns, pieces.back().end_ns),
        time->end_ns};
    chart_.rates.add(current_track_, {own.start_ns, own.end_ns,
                                      step.bytes_per_s * time->length_ns() / 1e9, own.length_ns()});
  }

  TimeChart finish() && { return std::move(chart_); }

 private:
  [[nodiscard]] std::optional<Interval> place(const profile::Work& work) const {
    return axes_[work.device].place(work.start_ns, work.end_ns);
  }

  std::size_t lane_for(Id device, std::string_view label, bool transfers) {
    auto& lanes = chart_.work.rows;
    const auto [lane, is_new] = lanes_.try_emplace({device, std::string(label)}, lanes.size());
    if (is_new) lanes.push_back({device, std::string(label), transfers});
    return lane->second;
  }

  // The busiest streams of each device get a lane of their own.
  std::map<Stream, std::size_t> lanes_of_streams() {
    std::map<Stream, double> busy_ns;
    for (const auto& launch : profile_.launches) {
      if (place(launch)) busy_ns[stream_of(launch)] += static_cast<double>(launch.duration_ns());
    }
    std::map<Id, std::set<Id>> processes_on;
    for (const auto& [stream, time_ns] : busy_ns)
      processes_on[std::get<0>(stream)].insert(std::get<1>(stream));
    std::vector<std::pair<Stream, double>> ranked(busy_ns.begin(), busy_ns.end());
    std::ranges::stable_sort(ranked, std::greater{}, &std::pair<Stream, double>::second);

    std::map<Id, std::size_t> streams_on;
    std::map<Stream, std::size_t> lanes;
    for (const auto& [stream, time_ns] : ranked) {
      const auto& [device, process, number] = stream;
      std::string label = fmt::format("stream {}", number);
      if (processes_on[device].size() > 1) label.insert(0, process_name(profile_, process) + ", ");
      if (++streams_on[device] > most_stream_lanes) label = "other streams";
      lanes[stream] = lane_for(device, label, /*transfers=*/false);
    }
    return lanes;
  }

  void add_launches(const std::vector<Id>& rows, const Result& result) {
    KernelIndex kernels(profile_, result.kernels);
    const auto lanes = lanes_of_streams();
    for (const Id row : rows) {
      const profile::Launch& launch = profile_.launches[row];
      const auto time = place(launch);
      if (!time) continue;
      Slice slice = slice_over(*time);
      if (selected_.launches[row]) slice.kernel = kernels.of(launch);
      chart_.work.add(lanes.at(stream_of(launch)), slice);
    }
  }

  void add_transfers(const std::vector<Id>& rows) {
    for (const Id row : rows) {
      const profile::Transfer& transfer = profile_.transfers[row];
      const auto time = place(transfer);
      if (!time) continue;
      Slice slice = slice_over(*time);
      slice.bytes = transfer.bytes.value_or(0);
      chart_.work.add(lane_for(transfer.device, lane_name(transfer), /*transfers=*/true), slice);
    }
  }

  void add_steps(const std::vector<StepResult>& steps) {
    auto& lanes = chart_.work.rows;
    for (std::size_t at = 0; at < steps.size(); ++at) {
      for (const Interval& span : steps[at].spans) {
        const auto time = axes_[steps[at].device].place(span.start_ns, span.end_ns);
        if (!time) continue;
        if (lanes.empty() || lanes.back().step != at)
          lanes.push_back({.device = steps[at].device, .label = steps[at].name, .step = at});
        chart_.work.add(lanes.size() - 1, slice_over(*time));
      }
    }
  }

  const profile::Profile& profile_;
  scope::Selection selected_;
  std::vector<Axis> axes_;
  std::map<std::pair<Id, std::string>, std::size_t> lanes_;
  std::size_t current_track_ = 0;
  TimeChart chart_;
};

}  // namespace

TimeChart time_chart(const Analysis& analysis, const Result& result) {
  ChartMaker maker(analysis, result.filter);
  maker.add_work(result);
  trace_bandwidth(analysis, [&](const RateStep& step) { maker.add_rate(step); });
  return std::move(maker).finish();
}

}  // namespace memroof::analysis::time_chart
