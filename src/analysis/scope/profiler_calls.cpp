#include "analysis/scope/profiler_calls.hpp"

#include <algorithm>
#include <iterator>
#include <span>

namespace memroof::analysis::scope {
namespace {

bool names_call(std::string_view name, std::string_view verb) {
  const auto at = name.find(verb);
  const std::string_view prefix = name.substr(0, at);
  return at != name.npos && (prefix == "cuda" || prefix == "cu" || prefix == "hip");
}

}  // namespace

ProfilerCalls::ProfilerCalls(const profile::Profile& profile) : profile_(&profile) {
  std::vector<bool> wanted;
  wanted.reserve(profile.names.size());
  for (const std::string& name : profile.names)
    wanted.push_back(names_call(name, "ProfilerStart") || names_call(name, "ProfilerStop"));
  if (std::ranges::count(wanted, true) == 0) return;
  std::map<profile::Id, std::vector<const profile::ApiCall*>> calls;
  for (const profile::ApiCall& call : profile.api_calls) {
    if (wanted[call.name]) calls[call.process].push_back(&call);
  }
  for (auto& [process, own] : calls) add_process(process, std::move(own));
  for (auto& [run, times] : by_run_) times = merged(std::move(times));
}

void ProfilerCalls::add_process(profile::Id process, std::vector<const profile::ApiCall*> calls) {
  std::ranges::sort(calls, {}, &profile::ApiCall::start_ns);
  const auto starts = [&](const auto* call) {
    return names_call(profile_->names[call->name], "ProfilerStart");
  };
  const auto correlation_of = [](const auto* call) {
    return static_cast<std::int64_t>(call->correlation);
  };
  Stretches& own = by_process_[process];
  bool open = std::ranges::none_of(calls, starts);
  any_start_ = any_start_ || !open;
  if (open) own = {{{INT64_MIN, INT64_MAX}}, {{0, INT64_MAX}}};
  // With only stops, as in a program that calls one to flush, the last is the end.
  for (const profile::ApiCall* call : std::span(calls).last(open ? 1 : calls.size())) {
    if (starts(call) == open) continue;
    open = !open;
    if (open) {
      own.times.push_back({call->start_ns, INT64_MAX});
      own.correlations.push_back({correlation_of(call), INT64_MAX});
    } else {
      own.times.back().end_ns = call->end_ns;
      own.correlations.back().end_ns = correlation_of(call);
    }
  }
  if (!std::ranges::all_of(calls, correlation_of) ||
      !std::ranges::is_sorted(calls, {}, correlation_of))
    own.correlations.clear();
  own.times = merged(std::move(own.times));
  stretches_ = std::max(stretches_, own.times.size());
  std::ranges::copy(own.times, std::back_inserter(by_run_[profile_->processes[process].run]));
}

bool ProfilerCalls::cover(const profile::Work& work) const {
  const auto own = by_process_.find(work.process);
  if (own != by_process_.end() && work.correlation != 0 && !own->second.correlations.empty())
    return holds(own->second.correlations, static_cast<std::int64_t>(work.correlation));
  if (!work.timed()) return true;
  if (own != by_process_.end()) return holds(own->second.times, work.start_ns);
  const auto of_run = by_run_.find(profile_->processes[work.process].run);
  return of_run == by_run_.end() || holds(of_run->second, work.start_ns);
}

}  // namespace memroof::analysis::scope
