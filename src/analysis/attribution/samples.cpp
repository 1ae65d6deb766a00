#include "analysis/attribution/samples.hpp"

#include <limits>

namespace memroof::analysis::attribution {
namespace {

// The lower quartile of the lengths, since every other sample may be a merged idle stretch.
double usual_interval_ns(const Samples& samples) {
  std::vector<double> lengths;
  const std::size_t stride = (samples.size() / 4096) + 1;
  for (std::size_t sample = 0; sample < samples.size(); sample += stride) {
    if (samples.usable(sample)) lengths.push_back(samples.span(sample).length());
  }
  std::ranges::sort(lengths);
  return lengths.empty() ? 1 : std::max(1.0, lengths[lengths.size() / 4]);
}

}  // namespace

Samples::Samples(const profile::SampleSeries& series, std::optional<std::size_t> clock_column)
    : series_(&series),
      counters_(series.counters.size() - (clock_column ? 1 : 0)),
      clock_column_(clock_column.value_or(counters_)),
      origin_ns_(series.size() == 0 ? 0 : series.start_ns.front()) {
  usable_.resize(size());
  for (std::size_t sample = 0; sample < size(); ++sample) {
    bool sound = span(sample).length() >= 0;
    for (std::size_t counter = 0; counter < counters(); ++counter) {
      sound = sound && profile::is_possible_count(count(sample, counter));
    }
    usable_[sample] = sound;
  }
  interval_ns_ = usual_interval_ns(*this);

  // Timestamps step by up to about 1 us when the driver resets its clock. A loss is a whole sample.
  const double shortest_gap_ns = std::min(interval_ns_ / 2, 5e3);
  constexpr double forever = std::numeric_limits<double>::infinity();
  double covered_until = -forever;
  for (std::size_t sample = 0; sample < size(); ++sample) {
    if (!usable_[sample]) continue;
    const Span own = span(sample);
    if (own.start - covered_until > shortest_gap_ns) holes_.push_back({covered_until, own.start});
    covered_until = std::max(covered_until, own.end);
  }
  holes_.push_back({covered_until, forever});
}

std::size_t Samples::first_ending_after(double time_ns) const {
  const auto found = std::ranges::partition_point(
      series_->end_ns, [&](std::int64_t end_ns) { return time(end_ns) <= time_ns; });
  return static_cast<std::size_t>(found - series_->end_ns.begin());
}

std::size_t Samples::first_hole_ending_after(double time_ns) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(holes_, time_ns, {}, &Span::end) -
                                  holes_.begin());
}

double Samples::missing_ns(Span span) const {
  double missing = 0;
  for (std::size_t hole = first_hole_ending_after(span.start);
       hole < holes_.size() && holes_[hole].start < span.end; ++hole) {
    missing += holes_[hole].overlap(span);
  }
  return missing;
}

}  // namespace memroof::analysis::attribution
