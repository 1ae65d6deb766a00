#pragma once

// What every stage of attribution looks at, and the one way to walk through it.

#include <optional>
#include <span>
#include <vector>

#include "analysis/attribution/classes.hpp"
#include "analysis/attribution/samples.hpp"
#include "analysis/attribution/timeline.hpp"

namespace memroof::analysis::attribution {

// How far outside its timestamps the traffic of an activity may show, once the clocks are aligned.
inline constexpr double fringe_ns = 2000;

struct FitInputs {
  const Samples* samples = nullptr;
  Timeline timeline;
  std::vector<WorkClass> classes;
  // By counter, for those that count HBM bytes: the most that the device moves in a nanosecond.
  std::vector<std::optional<double>> peak_rates;
  std::size_t timely_counter = 0;
  double clock_doubt_ns = 0;
  bool square_edges = false;  // traffic was seen to run at full rate from start to end
};

// In order of start.
using Nearby = std::span<const Activity>;

// Calls visit(sample, span, nearby) for each usable sample, with the activities within reach of it.
// In a large translation unit, GCC would stop inlining before it reached this loop.
template <typename Visit>
[[gnu::flatten]] void sweep(const FitInputs& inputs, double reach_ns, Visit visit) {
  const Timeline& timeline = inputs.timeline;
  std::vector<Activity> nearby;
  Index position = 0;
  Activity next = timeline.size() > 0 ? timeline[0] : Activity{};
  for (std::size_t sample = 0; sample < inputs.samples->size(); ++sample) {
    if (!inputs.samples->usable(sample)) continue;
    const Span span = inputs.samples->span(sample);
    const Span reached = span.widened(reach_ns);
    const auto passed = [&](const Activity& each) { return each.span().end <= reached.start; };
    std::erase_if(nearby, passed);
    while (position < timeline.size() && next.start < reached.end) {
      if (!passed(next)) nearby.push_back(next);
      if (++position < timeline.size()) next = timeline[position];
    }
    visit(sample, span, Nearby(nearby));
  }
}

// The time within `span` in which at least one of the activities runs.
inline double busy_ns(Nearby nearby, Span span) {
  double busy = 0;
  for (const Activity& activity : nearby) {
    const Span running = activity.span();
    busy += running.overlap(span);
    span.start = std::max(span.start, running.end);
  }
  return busy;
}

inline bool starts_or_ends_within(const Activity& activity, Span span) {
  return activity.start > span.start || activity.span().end < span.end;
}

}  // namespace memroof::analysis::attribution
