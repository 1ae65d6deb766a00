#pragma once

#include <map>
#include <queue>
#include <span>

#include "profile/profile.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::scope {

// Walks through the time of some launches, which come in order of start. It calls
//   pass(Interval)      for each stretch in which nothing starts or ends, idle ones too;
//   enter(row)          as a launch begins to work;
//   leave(row, token)   as it ends, with what `enter` returned.
// A kernel that starts before its stream's last one ends (programmatic dependent launch) only
// waits until then.
template <typename Pass, typename Enter, typename Leave>
void sweep(const profile::Profile& profile, std::span<const profile::Id> launches, Pass pass,
           Enter enter, Leave leave) {
  struct Event {
    std::int64_t time_ns;
    bool starts;
    profile::Id row;
    decltype(enter(0)) token;

    bool operator>(const Event& other) const {
      return std::pair(time_ns, starts) > std::pair(other.time_ns, other.starts);
    }
  };
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events;
  std::map<std::pair<profile::Id, std::uint32_t>, std::int64_t> stream_ends_ns;
  std::int64_t now_ns = launches.empty() ? 0 : profile.launches[launches.front()].start_ns;
  const auto run_until = [&](std::int64_t time_ns) {
    while (!events.empty() && events.top().time_ns <= time_ns) {
      const Event event = events.top();
      events.pop();
      if (event.time_ns > now_ns) pass(Interval{now_ns, event.time_ns});
      now_ns = event.time_ns;
      if (event.starts) {
        events.push({profile.launches[event.row].end_ns, false, event.row, enter(event.row)});
      } else {
        leave(event.row, event.token);
      }
    }
  };
  for (const profile::Id row : launches) {
    const profile::Launch& launch = profile.launches[row];
    std::int64_t& stream_end_ns =
        stream_ends_ns.try_emplace({launch.process, launch.stream}, launch.start_ns).first->second;
    const bool waits = launch.start_ns < stream_end_ns && stream_end_ns < launch.end_ns;
    run_until(launch.start_ns);
    events.push({waits ? stream_end_ns : launch.start_ns, true, row, {}});
    stream_end_ns = std::max(stream_end_ns, launch.end_ns);
  }
  run_until(INT64_MAX);
}

}  // namespace memroof::analysis::scope
