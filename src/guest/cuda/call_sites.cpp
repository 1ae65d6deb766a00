#include "guest/cuda/call_sites.hpp"

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "guest/cuda/nvtx.hpp"
#include "guest/cuda/other_tools.hpp"
#include "guest/runtime/per_process.hpp"
#include "guest/sites/learner.hpp"
#include "spool/folder.hpp"

namespace memroof::guest {
namespace {

enum class CallKind : std::uint8_t {
  other,
  issues_work,
  adds_node,
  begins_capture,
  ends_capture,
  instantiates
};

CallKind kind_of_call(std::string_view name) {
  const auto starts = [&](auto... beginnings) { return (name.starts_with(beginnings) || ...); };
  if (starts("cuLaunchKernel", "cuLaunchCooperativeKernel", "cuMemcpy", "cuMemset"))
    return CallKind::issues_work;
  if (starts("cuGraphAddNode", "cuGraphAddKernelNode", "cuGraphAddMemcpyNode",
             "cuGraphAddMemsetNode"))
    return CallKind::adds_node;
  if (starts("cuGraphInstantiate")) return CallKind::instantiates;
  if (starts("cuStreamBeginCapture")) return CallKind::begins_capture;
  return starts("cuStreamEndCapture") ? CallKind::ends_capture : CallKind::other;
}

std::array<CallKind, Listener::id_limit> call_kinds{};

// The lock of Session::record guards these.
struct Observed {
  struct Spell {
    std::uint32_t number = 0;
    std::uint32_t first_correlation = 0;
    std::uint32_t last_correlation = 0;
  };
  std::vector<Spell> spells;
  std::unordered_map<std::uint64_t, std::uint32_t> node_sites;
};

// That of the call that this thread is in, of which a capture may make a node.
thread_local std::uint32_t open_site = spool::no_site;
thread_local int own_captures = 0;
thread_local std::vector<std::uint64_t>* instantiated_nodes = nullptr;  // while that call lasts

// A node's id has its graph's in the upper half, and counts the graph's nodes in the lower. The
// nodes of child graphs run as further nodes of the outer one, in the order of their cloning.
void flatten_child_graphs(std::vector<std::uint64_t> nodes) {
  if (nodes.empty()) return;
  const auto graph_of = [](std::uint64_t node) { return node >> 32; };
  std::uint64_t last = nodes.back();
  std::erase_if(nodes, [&](std::uint64_t node) { return graph_of(node) == graph_of(last); });
  // Children within children come out of order, and how those are numbered is unknown.
  if (!std::ranges::is_sorted(nodes)) return;
  auto& sites = per_process<Observed>().node_sites;
  for (const std::uint64_t node : nodes) {
    ++last;
    if (const auto site = site_of_node(node)) sites[last] = *site;
  }
}

void on_instantiation(Session& session, bool enters) {
  const std::unique_ptr<std::vector<std::uint64_t>> nodes(
      std::exchange(instantiated_nodes, enters ? new std::vector<std::uint64_t> : nullptr));
  if (nodes && !enters) session.record([&](spool::Buffer&) { flatten_child_graphs(*nodes); });
}

void observe_call(Session& session, const CUpti_CallbackData& call, bool captured) {
  const bool launches =
      std::string_view(call.functionName).starts_with("cuLaunch") && call.symbolName != nullptr;
  spool::Observation observation = sites::observe(
      session,
      {launches ? call.symbolName : call.functionName, launches, innermost_range(), captured});
  observation.correlation = call.correlationId;
  // The call that ends a spell is not told of its exit.
  if (captured || sites::is_learning()) open_site = observation.site;
  if (observation.spell == 0 || captured) return;
  session.record([&](spool::Buffer& out) {
    out.add(observation);
    auto& spells = per_process<Observed>().spells;
    if (spells.empty() || spells.back().number < observation.spell)
      spells.push_back({observation.spell, call.correlationId});
    spells.back().last_correlation = std::max(spells.back().last_correlation, call.correlationId);
  });
}

void on_call(Session& session, CallKind kind, const CUpti_CallbackData& call) {
  const bool enters = call.callbackSite == CUPTI_API_ENTER;
  if (kind == CallKind::issues_work || kind == CallKind::adds_node) {
    open_site = spool::no_site;
    if (enters) observe_call(session, call, kind == CallKind::adds_node || own_captures > 0);
  } else if (kind == CallKind::begins_capture && !enters &&
             *static_cast<CUresult*>(call.functionReturnValue) == CUDA_SUCCESS) {
    ++own_captures;
    sites::begin_capture(session);
  } else if (kind == CallKind::ends_capture && enters) {
    own_captures = std::max(own_captures - 1, 0);
    sites::end_capture(session);
  } else if (kind == CallKind::instantiates) {
    on_instantiation(session, enters);
  }
}

// A graph's kernels run as the clones that instantiating it makes of its nodes.
void on_node(Session& session, CUpti_CallbackId event, const CUpti_GraphData& graph) {
  const auto id_of = [](CUgraphNode node) {
    std::uint64_t id = 0;
    MEMROOF_CUPTI_FUNCTION(cuptiGetGraphNodeId)(node, &id);
    return id;
  };
  const bool cloned = event == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED;
  if (!cloned && open_site == spool::no_site) return;
  const std::uint64_t node = id_of(graph.node);
  const std::uint64_t original = cloned ? id_of(graph.originalNode) : 0;
  if (cloned && instantiated_nodes != nullptr) instantiated_nodes->push_back(node);
  session.record([&](spool::Buffer&) {
    constexpr std::size_t most_nodes = 4'000'000;
    auto& sites = per_process<Observed>().node_sites;
    const auto site = cloned ? site_of_node(original) : open_site;
    sites.erase(node);
    if (site && node != 0 && sites.size() < most_nodes) sites[node] = *site;
  });
}

void on_callback(Session& session, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    on_node(session, id,
            *static_cast<const CUpti_GraphData*>(
                static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor));
  } else {
    on_call(session, call_kinds[id], *static_cast<const CUpti_CallbackData*>(data));
  }
}

void note_no_sites(Session& session) {
  sites::stop_learning(session);
  session.warn(
      "sites-incomplete"_id,
      "Another profiler in the program has CUPTI's callbacks, so no more sites were learned.");
}

constinit Listener sites_listener(on_callback, note_no_sites);

// Two threads may switch at once, so each goes on until what it did still holds.
void follow_learning() {
  for (std::optional<bool> done; done != sites::is_learning();) {
    done = sites::is_learning();
    for (CUpti_CallbackId id = 0; id < call_kinds.size(); ++id) {
      if (call_kinds[id] == CallKind::issues_work)
        sites_listener.listen(CUPTI_CB_DOMAIN_DRIVER_API, id, *done);
    }
  }
}

}  // namespace

void start_learning_sites(Session& session) {
  if (session.settings().contains(spool::setting::no_sites)) return;
  try {
    sites_listener.subscribe();
  } catch (const cupti::Error&) {
    note_no_sites(session);
    return;
  }
  session.record([](spool::Buffer&) { per_process<Observed>() = {}; });
  for (CUpti_CallbackId id = 1; id < call_kinds.size(); ++id) {
    const char* name = nullptr;
    MEMROOF_CUPTI_FUNCTION(cuptiGetCallbackName)(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    call_kinds[id] = kind_of_call(name != nullptr ? name : "");
    if (call_kinds[id] > CallKind::issues_work)
      sites_listener.listen(CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  sites_listener.listen(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
  sites_listener.listen(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED);
  sites::start_learning(session, follow_learning);
}

std::optional<std::uint32_t> site_of_node(std::uint64_t graph_node_id) {
  const auto& sites = per_process<Observed>().node_sites;
  const auto found = sites.find(graph_node_id);
  return found != sites.end() ? std::optional(found->second) : std::nullopt;
}

void notice_kernel(const spool::Kernel& kernel) {
  const auto& spells = per_process<Observed>().spells;
  const auto spell =
      std::ranges::lower_bound(spells, kernel.correlation, {}, &Observed::Spell::last_correlation);
  // Records come late, and one from before the last spell's end asks for no further spell.
  if (spell != spells.end() && spell->first_correlation > kernel.correlation) return;
  sites::notice(kernel.stream, kernel.correlation, kernel.name,
                spell != spells.end() ? spell->number : 0);
}

}  // namespace memroof::guest
