#include "import/formats/rocprof/trace.hpp"

#include <algorithm>
#include <charconv>
#include <map>

namespace memroof::import::rocprof {
namespace {

// 256, for "gridDimX" in "( gridDimX(256) gridDimY(256) )".
std::optional<std::int64_t> argument_value(std::string_view arguments, std::string_view name) {
  const std::size_t found = arguments.find(" " + std::string(name) + "(");
  if (found == std::string_view::npos) return std::nullopt;
  const std::string_view rest = arguments.substr(found + name.size() + 2);
  std::int64_t value = 0;
  const auto parsed = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  return parsed.ec == std::errc{} ? std::optional(value) : std::nullopt;
}

void add_launch_shape(std::string_view arguments, amd::Dispatch& dispatch) {
  constexpr std::int64_t largest_size = std::int64_t{1} << 31;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto size = [&](const std::string& name) {
      const std::int64_t value = argument_value(arguments, name + "XYZ"[axis]).value_or(0);
      return value > 0 && value <= largest_size ? value : 0;
    };
    dispatch.workgroup[axis] = std::max(size("blockDim"), size("localWorkSize"));
    dispatch.grid_items[axis] =
        std::max(size("gridDim") * size("blockDim"), size("globalWorkSize"));
  }
}

bool is_synchronisation(std::string_view name) {
  return name == "Marker" || name == "InternalMarker" || name == "<barrier packet>";
}

using CallKey = std::pair<std::optional<std::int64_t>, std::int64_t>;

CallKey call_key(const amd::Event& event) { return {event.pid, event.correlation}; }

// The runtime may split one copy into pieces, and only the whole has a known size.
std::vector<TracedOperation> with_whole_copies(std::vector<TracedOperation> pieces) {
  std::ranges::stable_sort(pieces, {}, &TracedOperation::times);
  std::vector<TracedOperation> wholes;
  std::map<std::pair<CallKey, std::string>, std::size_t> copies;
  for (TracedOperation& piece : pieces) {
    if (piece.correlation != 0 && is_copy_operation(piece.name)) {
      const auto [first, added] = copies.try_emplace({call_key(piece), piece.name}, wholes.size());
      if (!added) {
        std::int64_t& end_ns = wholes[first->second].times.end_ns;
        end_ns = std::max(end_ns, piece.times.end_ns);
        continue;
      }
    }
    wholes.push_back(std::move(piece));
  }
  return wholes;
}

}  // namespace

bool is_copy_operation(std::string_view name) {
  return name.starts_with("CopyHostTo") || name.starts_with("CopyDeviceTo") ||
         name == "FillBuffer" || name == "async-copy";
}

Part part_of_trace(Trace trace, const std::filesystem::path& origin, const amd::Agents& agents) {
  amd::Execution execution(origin, "rocprof", agents);
  std::map<CallKey, const TracedCall*> calls;
  for (const TracedCall& call : trace.calls) {
    execution.add_call(call.function, call);
    if (call.correlation != 0) calls.try_emplace(call_key(call), &call);
  }
  for (const TracedOperation& operation : with_whole_copies(std::move(trace.operations))) {
    if (is_synchronisation(operation.name)) continue;
    const auto found = calls.find(call_key(operation));
    const auto arguments = found == calls.end() ? std::string_view() : found->second->arguments;
    if (is_copy_operation(operation.name)) {
      execution.add_copy({operation, operation.name, operation.agent, operation.agent,
                          argument_value(arguments, "sizeBytes")});
      continue;
    }
    amd::Dispatch dispatch{operation, operation.name, std::nullopt, operation.agent};
    add_launch_shape(arguments, dispatch);
    execution.add_launch(dispatch);
  }
  return execution.finish();
}

}  // namespace memroof::import::rocprof
