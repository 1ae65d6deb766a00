#include "guest/sites/operators.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "guest/runtime/per_process.hpp"
#include "guest/runtime/session.hpp"
#include "guest/sites/learner.hpp"
#include "guest/sites/native_stack.hpp"
#include "guest/sites/python_stack.hpp"
#include "guest/sites/torch_api.hpp"

namespace memroof::guest::sites {
namespace {

using SharedContext = std::shared_ptr<const Context>;  // null if it could not be read

// A compiler traces thousands of operators that launch nothing, as does work on the CPU.
constexpr int most_idle_operators = 1000;
// So many launches without an operator may still come from one that began unseen.
constexpr int doubtful_launches = 32;
constexpr std::size_t most_nodes = 50'000;

struct OpenCall {
  const torch::RecordFunction* record = nullptr;
  std::string name;
  std::string inputs;
  bool has_launched = false;
  std::optional<SharedContext> own_code;      // kept by the outermost of nested ATen calls
  std::optional<SharedContext> forward_code;  // of a node, and of the engine's call around it
};

struct ThreadCalls {
  std::vector<OpenCall> open;
  std::int64_t placed_nodes = -1;  // those numbered below this have their context
  unsigned generation = 0;
};

struct Nodes {
  std::mutex mutex;
  // Each thread counts from zero, so a number that two have used has no context.
  std::map<std::int64_t, std::pair<const ThreadCalls*, SharedContext>> by_number;
  SharedContext backward_call;
};

std::atomic<unsigned> generation = 0;  // of the observer
std::atomic<int> idle_operators = 0;
std::atomic<int> doubtful = 0;

// Never destroyed, as a destructor of the program's may still call operators as its thread ends.
ThreadCalls& thread_calls() {
  thread_local auto* const calls = new ThreadCalls;
  if (calls->generation != generation) *calls = {.generation = generation};
  return *calls;
}

// Python's frames stay the same throughout a call of ATen, so they are read once for it.
SharedContext own_code(ThreadCalls& calls) {
  OpenCall* keeper = nullptr;
  for (auto call = calls.open.rbegin();
       call != calls.open.rend() && call->name.starts_with("aten::"); ++call)
    keeper = &*call;
  if (keeper != nullptr && keeper->own_code) return *keeper->own_code;
  auto context = python_context();
  SharedContext shared = context ? std::make_shared<Context>(std::move(*context)) : nullptr;
  if (keeper != nullptr) keeper->own_code = shared;
  return shared;
}

void place_new_nodes(ThreadCalls& calls) {
  const std::int64_t next = torch::next_node_number();
  const std::int64_t first = std::exchange(calls.placed_nodes, next);
  if (first < 0 || first >= next) return;
  const SharedContext context = own_code(calls);
  auto& nodes = per_process<Nodes>();
  const std::scoped_lock lock(nodes.mutex);
  for (std::int64_t number = std::max(first, next - std::int64_t{most_nodes}); number < next;
       ++number) {
    const auto [entry, is_new] = nodes.by_number.try_emplace(number, &calls, context);
    if (!is_new) entry->second.second = nullptr;
  }
  while (nodes.by_number.size() > most_nodes) nodes.by_number.erase(nodes.by_number.begin());
}

// A node that adds up a parameter's gradients has no number, and belongs to the call of backward().
SharedContext forward_code_of(const torch::RecordFunction& node) {
  const auto number = torch::node_number_of(node);
  auto& nodes = per_process<Nodes>();
  const std::scoped_lock lock(nodes.mutex);
  const auto unplaced = std::make_shared<Context>();
  if (!number) return unplaced;
  if (*number < 0) return nodes.backward_call ? nodes.backward_call : unplaced;
  const auto found = nodes.by_number.find(*number);
  return found != nodes.by_number.end() ? found->second.second : nullptr;
}

void while_learning(const std::function<void(ThreadCalls&)>& work) {
  shielded([&](Session&) {
    if (!is_learning() || idle_operators > most_idle_operators) {
      if (torch::remove_observer()) ++generation;
      return;
    }
    const LearningTime time;
    work(thread_calls());
  });
}

void operator_starts(const torch::RecordFunction& record) {
  while_learning([&](ThreadCalls& calls) {
    if (calls.open.empty()) ++idle_operators;
    place_new_nodes(calls);
    calls.open.push_back({&record, std::string(torch::name_of(record)), torch::inputs_of(record)});
  });
}

void node_starts(const torch::RecordFunction& record) {
  while_learning([&](ThreadCalls& calls) {
    const SharedContext forward = forward_code_of(record);
    // The engine adds up the node's results after it has ended.
    if (!calls.open.empty() && calls.open.back().name.starts_with("autograd::engine"))
      calls.open.back().forward_code = forward;
    calls.open.push_back(
        {.record = &record, .name = std::string(torch::name_of(record)), .forward_code = forward});
  });
}

void call_ends(const torch::RecordFunction& record) {
  while_learning([&](ThreadCalls& calls) {
    const auto call = std::ranges::find(calls.open, &record, &OpenCall::record);
    if (call == calls.open.end()) return;
    place_new_nodes(calls);
    calls.open.erase(call, calls.open.end());
  });
}

// A backward pass that calls modules again, as to recompute a checkpoint, says itself where it is.
Context in_backward(Context own, const Context& forward) {
  if (own.model.empty()) {
    own.stack += forward.stack;
    own.model = forward.model;
    own.module = forward.module;
    own.module_class = forward.module_class;
  }
  own.phase = spool::Phase::backward;
  return own;
}

}  // namespace

void follow_operators(bool midway) {
  static constexpr torch::Observer observer{operator_starts, node_starts, call_ends};
  idle_operators = 0;
  if (!torch::install(observer)) return;
  ++generation;
  doubtful = midway ? doubtful_launches : 0;
}

std::optional<Origin> current_origin(bool launches) {
  follow_operators(/*midway=*/true);
  ThreadCalls& calls = thread_calls();
  const bool in_doubt = doubtful > 0 && doubtful.fetch_sub(1) > 0;
  const SharedContext own = in_doubt && calls.open.empty() ? nullptr : own_code(calls);
  if (!own) return std::nullopt;
  Origin origin{*own};
  const auto node = std::find_if(calls.open.rbegin(), calls.open.rend(), [](const OpenCall& call) {
    return call.forward_code.has_value();
  });
  if (node != calls.open.rend()) {
    if (!*node->forward_code) return std::nullopt;
    origin.context = in_backward(*own, **node->forward_code);
  } else if (own->stack.empty()) {
    if (in_doubt) return std::nullopt;
    origin.context.stack = native_stack();
  } else if (own->starts_backward) {
    auto& nodes = per_process<Nodes>();
    const std::scoped_lock lock(nodes.mutex);
    nodes.backward_call = own;
  }
  if (!calls.open.empty()) {
    // torch.library wraps a custom operator's work in a function of this name.
    const bool wrapped =
        calls.open.size() > 1 && calls.open.back().name.starts_with("GeneratedBackwardFor_");
    OpenCall& call = calls.open[calls.open.size() - (wrapped ? 2 : 1)];
    origin.operator_name = call.name;
    origin.inputs = call.inputs;
    origin.continues = launches && std::exchange(call.has_launched, true);
  }
  return origin;
}

}  // namespace memroof::guest::sites
