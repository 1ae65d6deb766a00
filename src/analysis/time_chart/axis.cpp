#include "analysis/time_chart/axis.hpp"

#include <algorithm>
#include <cmath>

namespace memroof::analysis::time_chart {

Axis::Axis(const profile::Profile& profile, profile::Id device, scope::WorkView selected,
           bool filtered)
    : origin_ns_(profile.runs.at(profile.devices[device].run).clock_origin_ns) {
  const bool end_to_end = !profile.runs[profile.devices[device].run].has_timeline;
  std::vector<Interval> work;
  const auto include = [&](std::int64_t start_ns, std::int64_t end_ns) {
    const auto interval = offsets(start_ns, end_ns);
    if (!interval) return;
    if (end_to_end) work.push_back(*interval);
    if (!span_) span_ = {interval->start_ns, interval->end_ns, end_to_end};
    span_->from_ns = std::min(span_->from_ns, interval->start_ns);
    span_->to_ns = std::max(span_->to_ns, interval->end_ns);
  };
  for (const auto row : selected.launches)
    include(profile.launches[row].start_ns, profile.launches[row].end_ns);
  for (const auto row : selected.transfers)
    include(profile.transfers[row].start_ns, profile.transfers[row].end_ns);
  if (span_) {
    span_->caveat = scope::timeline_fault(profile, selected);
  } else if (!filtered) {
    for (const auto& series : profile.sample_series) {
      if (series.device == device && series.size() > 0)
        include(series.start_ns.front(), series.end_ns.back());
    }
  }
  if (!work.empty()) close_gaps(std::move(work));
}

void Axis::close_gaps(std::vector<Interval> work) {
  std::int64_t length_ns = 0;
  for (const Interval& piece : merged(std::move(work))) {
    busy_.push_back({piece, length_ns});
    length_ns += piece.end_ns - piece.start_ns;
  }
  span_->from_ns = 0;
  span_->to_ns = length_ns;
}

std::optional<Interval> Axis::offsets(std::int64_t start_ns, std::int64_t end_ns) const {
  constexpr double farthest_ns = 0x1p52;  // 52 days; beyond it a page's doubles lose nanoseconds
  const auto too_far = [&](std::int64_t time_ns) {
    return std::abs(static_cast<double>(time_ns) - static_cast<double>(origin_ns_)) > farthest_ns;
  };
  if (start_ns == profile::no_time || end_ns < start_ns || too_far(start_ns) || too_far(end_ns))
    return std::nullopt;
  return Interval{start_ns - origin_ns_, end_ns - origin_ns_};
}

std::optional<Interval> Axis::place(std::int64_t start_ns, std::int64_t end_ns) const {
  const auto interval = offsets(start_ns, end_ns);
  if (!interval || !span_) return std::nullopt;
  if (busy_.empty()) {
    const bool outside = interval->end_ns < span_->from_ns || interval->start_ns > span_->to_ns;
    return outside ? std::nullopt : interval;
  }
  const auto after = std::ranges::upper_bound(busy_, interval->start_ns, {}, &Busy::start_ns);
  if (after == busy_.begin() || interval->end_ns > std::prev(after)->end_ns) return std::nullopt;
  const std::int64_t shift_ns = std::prev(after)->placed_at_ns - std::prev(after)->start_ns;
  return Interval{interval->start_ns + shift_ns, interval->end_ns + shift_ns};
}

}  // namespace memroof::analysis::time_chart
