#include "import/timeline/check_trace.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "profile/builder.hpp"
#include "support/pattern.hpp"

namespace memroof::import::timeline {
namespace {

using profile::Id;
using Issuer = std::pair<Id, std::uint64_t>;  // a process and a correlation

enum class CallKind : std::uint8_t { other, launch, graph_launch, begin_capture, end_capture };

std::vector<CallKind> kinds_of_names(const profile::Profile& profile) {
  static const support::Pattern launch(
      "^(cuda|cu|hip)(Ext|Hcc)?(Module)?Launch(Cooperative)?Kernel");
  std::vector<CallKind> kinds;
  kinds.reserve(profile.names.size());
  for (const std::string& name : profile.names) {
    const auto says = [&](const char* word) { return name.find(word) != name.npos; };
    CallKind& kind = kinds.emplace_back(launch.found_in(name) ? CallKind::launch : CallKind::other);
    if (says("GraphLaunch")) kind = CallKind::graph_launch;
    if (says("BeginCapture")) kind = CallKind::begin_capture;
    if (says("EndCapture")) kind = CallKind::end_capture;
  }
  return kinds;
}

std::vector<const profile::ApiCall*> calls_in_order(const profile::Profile& profile,
                                                    const std::vector<CallKind>& kinds) {
  std::vector<const profile::ApiCall*> calls;
  for (const auto& call : profile.api_calls) {
    if (kinds[call.name] != CallKind::other) calls.push_back(&call);
  }
  std::ranges::sort(calls, {}, [](const auto* call) {
    return std::tuple(call->process, call->start_ns, -call->end_ns);
  });
  return calls;
}

std::vector<Issuer> issuers_of_work(const profile::Profile& profile) {
  std::vector<Issuer> issuers;
  issuers.reserve(profile.launches.size() + profile.transfers.size());
  for (const auto& launch : profile.launches)
    issuers.emplace_back(launch.process, launch.correlation);
  for (const auto& transfer : profile.transfers)
    issuers.emplace_back(transfer.process, transfer.correlation);
  std::ranges::sort(issuers);
  issuers.erase(std::ranges::unique(issuers).begin(), issuers.end());
  return issuers;
}

// A launch that a graph captures runs no kernel. A runtime's call and the driver's within it are
// one launch.
std::uint64_t launch_calls_without_kernel(const profile::Profile& profile,
                                          const std::vector<const profile::ApiCall*>& calls,
                                          const std::vector<CallKind>& kinds) {
  struct Outer {
    std::int64_t end_ns = profile::no_time;
    bool lacks_kernel = false;
  };
  const auto issuers = issuers_of_work(profile);
  std::map<Id, int> captures;
  std::map<std::pair<Id, std::uint32_t>, Outer> by_thread;
  std::uint64_t missing = 0;
  bool any_ran = false;
  for (const auto* call : calls) {
    const CallKind kind = kinds[call->name];
    int& capturing = captures[call->process];
    if (kind == CallKind::begin_capture) ++capturing;
    if (kind == CallKind::end_capture) capturing = std::max(capturing - 1, 0);
    if (kind > CallKind::graph_launch || capturing > 0 || call->correlation == 0) continue;
    const bool ran = std::ranges::binary_search(issuers, Issuer(call->process, call->correlation));
    any_ran |= ran;
    Outer& outer = by_thread[{call->process, call->thread}];
    if (call->end_ns > outer.end_ns) {
      outer = {call->end_ns, !ran};
      missing += ran ? 0 : 1;
    } else if (ran && std::exchange(outer.lacks_kernel, false)) {
      --missing;
    }
  }
  return any_ran ? missing : 0;  // else the source does not link its calls and its kernels
}

// A replay is short of kernels if it alone has only a part of those that most replays have.
std::uint64_t kernels_missing_from_replays(const profile::Profile& profile,
                                           const std::vector<const profile::ApiCall*>& calls,
                                           const std::vector<CallKind>& kinds) {
  using Kernels = std::vector<std::pair<Id, Id>>;  // with their shapes
  std::map<Issuer, Kernels> replays;
  for (const auto* call : calls) {
    if (kinds[call->name] == CallKind::graph_launch && call->correlation != 0)
      replays[{call->process, call->correlation}];
  }
  for (const auto& launch : profile.launches) {
    const auto replay = replays.find({launch.process, launch.correlation});
    if (replay != replays.end()) replay->second.emplace_back(launch.kernel, launch.shape);
  }
  std::map<Kernels, std::size_t> counts;
  for (auto& [issuer, kernels] : replays) {
    std::ranges::sort(kernels);
    if (!kernels.empty()) ++counts[std::move(kernels)];
  }
  if (counts.empty()) return 0;
  const auto& [usual, usual_count] =
      *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  if (usual_count < 2 || 2 * usual_count < replays.size()) return 0;
  std::uint64_t missing = 0;
  for (const auto& [kernels, count] : counts) {
    if (count == 1 && std::ranges::includes(usual, kernels))
      missing += usual.size() - kernels.size();
  }
  return missing;
}

// A stream runs its kernels in order, but for a brief overlap. One that outlasts two later ones,
// and takes ten times as long as any other of its kernel and shape, has a wrong end.
void drop_late_ends(profile::Profile& profile, bool stream_zero_is_real) {
  std::vector<profile::Launch*> launches;
  for (auto& launch : profile.launches) {
    if (launch.timed() && launch.graph == 0 && (launch.stream != 0 || stream_zero_is_real))
      launches.push_back(&launch);
  }
  const auto stream_of = [](const profile::Launch* launch) {
    return std::tuple(launch->process, launch->device, launch->stream);
  };
  std::ranges::sort(launches, {}, [&](const auto* launch) {
    return std::pair(stream_of(launch), launch->start_ns);
  });
  std::vector<profile::Launch*> outlasting;
  std::map<std::pair<Id, Id>, std::int64_t> longest_ns;
  for (std::size_t at = 0; at < launches.size(); ++at) {
    profile::Launch& launch = *launches[at];
    const auto outlasts = [&](std::size_t later) {
      return later < launches.size() && stream_of(launches[later]) == stream_of(&launch) &&
             launches[later]->end_ns < launch.end_ns;
    };
    std::int64_t& longest = longest_ns[{launch.kernel, launch.shape}];
    if (outlasts(at + 1) && outlasts(at + 2)) {
      outlasting.push_back(&launch);
    } else {
      longest = std::max(longest, launch.duration_ns());
    }
  }
  bool any_kept = false;
  for (profile::Launch* launch : outlasting) {
    const std::int64_t longest = longest_ns[{launch->kernel, launch->shape}];
    any_kept |= longest == 0;
    if (longest == 0 || launch->duration_ns() / 10 <= longest) continue;
    launch->start_ns = launch->end_ns = profile::no_time;
    profile::add_loss(profile, {"stream-overlap"_id,
                                "Kernels ended long after later ones of their own stream, which "
                                "cannot be. They count as the mean of their like.",
                                1});
  }
  if (any_kept && std::ranges::count(profile.notes, "stream-overlap"_id, &profile::Note::id) == 0) {
    profile.notes.push_back({"stream-overlap"_id,
                             "Some kernels outlast later ones of their own stream, so their times "
                             "may be far too long."});
  }
}

}  // namespace

void check_trace(profile::Profile& profile) {
  // Our own tracer counts what it loses.
  const auto is_foreign_trace = [](const profile::Run& run) {
    return run.has_timeline && run.source != "memroof" && run.source != "codexl";
  };
  if (profile.runs.empty() || !std::ranges::all_of(profile.runs, is_foreign_trace)) return;
  drop_late_ends(profile, profile.runs.front().source == "pytorch");
  if (std::ranges::count(profile.losses, "kernels-missing"_id, &profile::Loss::id) > 0) return;
  const auto kinds = kinds_of_names(profile);
  const auto calls = calls_in_order(profile, kinds);
  if (calls.empty()) return;
  if (const std::uint64_t count = launch_calls_without_kernel(profile, calls, kinds); count > 0)
    profile.losses.push_back(
        {"kernels-missing"_id,
         "Launch calls have no kernel in the trace, which dropped them or ended too soon.", count});
  if (const std::uint64_t count = kernels_missing_from_replays(profile, calls, kinds); count > 0)
    profile.losses.push_back({"kernels-missing"_id,
                              "Replays of a graph lack kernels that the others have, so the trace "
                              "has probably dropped them.",
                              count});
}

}  // namespace memroof::import::timeline
