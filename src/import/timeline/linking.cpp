#include "import/timeline/linking.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "profile/correlation_index.hpp"

namespace memroof::import::timeline {
namespace {

using profile::ApiCall;
using profile::Id;

template <typename Row>
void sort_by_start(std::vector<Row>& rows) {
  if (!std::ranges::is_sorted(rows, {}, &Row::start_ns))
    std::ranges::stable_sort(rows, {}, &Row::start_ns);
}

template <typename Profile, typename Visit>
void visit_work(Profile& profile, Visit visit) {
  std::ranges::for_each(profile.launches, visit);
  std::ranges::for_each(profile.transfers, visit);
}

// Older traces round times to microseconds, so a call's ends may touch the next operator.
auto middle_of(const ApiCall* call) {
  return std::tuple(call->process, call->thread,
                    call->start_ns + (call->end_ns - call->start_ns) / 2);
}

std::vector<const ApiCall*> calls_that_issued_work(const profile::Profile& profile) {
  const profile::CorrelationIndex index(profile.api_calls);
  std::vector<const ApiCall*> calls;
  visit_work(profile, [&](const profile::Work& work) {
    const ApiCall* call = index.of(work);
    if (call != nullptr && (calls.empty() || calls.back() != call)) calls.push_back(call);
  });
  std::ranges::sort(calls, {},
                    [](const ApiCall* call) { return std::pair(middle_of(call), call); });
  calls.erase(std::ranges::unique(calls).begin(), calls.end());
  return calls;
}

}  // namespace

void number_launches(profile::Profile& profile) {
  sort_by_start(profile.launches);
  std::vector<std::uint32_t> launched(profile.processes.size());
  for (auto& launch : profile.launches) launch.dispatch = launched[launch.process]++;
}

void put_in_order(profile::Profile& profile) {
  number_launches(profile);
  sort_by_start(profile.transfers);
  sort_by_start(profile.api_calls);
}

void number_graphs(profile::Profile& profile) {
  using CallKey = std::pair<Id, std::uint64_t>;
  std::map<CallKey, std::uint64_t> contents;  // a sum over its kernels, and so in any order
  for (const ApiCall& call : profile.api_calls) {
    if (call.correlation != 0 && profile.names[call.name].find("GraphLaunch") != std::string::npos)
      contents[{call.process, call.correlation}] = 0;
  }
  if (contents.empty()) return;
  std::uint32_t last_graph = 0;
  for (const auto& launch : profile.launches) {
    last_graph = std::max(last_graph, launch.graph);
    const auto found = contents.find({launch.process, launch.correlation});
    if (found == contents.end()) continue;
    found->second += std::hash<std::string>()(profile.kernels[launch.kernel].name);
  }
  // Where a trace names the graph of a launch's kernels, it may still not name that of its copies.
  std::map<CallKey, std::uint32_t> named;
  std::map<std::uint64_t, std::uint32_t> numbered;
  visit_work(profile, [&](profile::Work& work) {
    const auto found = contents.find({work.process, work.correlation});
    if (found == contents.end()) return;
    std::uint32_t& graph = named[found->first];
    if (work.graph != 0) graph = work.graph;
    if (graph == 0) {
      const auto [place, is_new] = numbered.try_emplace(found->second, last_graph + 1);
      if (is_new) ++last_graph;
      graph = place->second;
    }
    work.graph = graph;
  });
}

void link_operators(std::deque<OperatorSpan> spans, profile::Profile& profile,
                    const std::function<Id(Id)>& name_of) {
  if (spans.empty()) return;
  // Outer calls come first. Of two with the same times, the trace lists the outer one first.
  std::ranges::stable_sort(spans, {}, [](const OperatorSpan& span) {
    return std::tuple(span.process, span.thread, span.start_ns, -span.end_ns);
  });
  std::vector<const OperatorSpan*> open;
  auto next = spans.cbegin();
  for (const ApiCall* call : calls_that_issued_work(profile)) {
    const auto place = middle_of(call);
    for (; next != spans.cend() && std::tie(next->process, next->thread, next->start_ns) <= place;
         ++next)
      open.push_back(&*next);
    while (!open.empty() &&
           std::tie(open.back()->process, open.back()->thread, open.back()->end_ns) < place)
      open.pop_back();
    if (open.empty()) continue;
    const OperatorSpan& span = *open.back();
    profile::OperatorCall linked{span, span.inputs, call->correlation};
    linked.name = name_of(span.name);
    if (span.inputs != profile::no_id) linked.inputs = name_of(span.inputs);
    profile.operator_calls.push_back(linked);
  }
}

}  // namespace memroof::import::timeline
