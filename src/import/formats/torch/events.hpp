#pragma once

// Streams the JSON of a PyTorch trace. Only what is named here is kept, so the environment that
// some traces record goes no further.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "profile/operator_inputs.hpp"

namespace memroof::import::torch {

using Number = std::optional<std::int64_t>;

// {"ph": "X", "cat": "gpu_memcpy", "name": "Memcpy DtoH (Device -> Pinned)", "pid": 0, "tid": 7,
//  "ts": 1419247333776.832, "dur": 2.24, "args": {"device": 0, "correlation": 8331, "bytes": 1}}
struct Event {
  std::string phase, category, name;
  std::string
      merged_rank;  // "[TP01]" of the pid "[TP01] 0", in a trace that was merged from several
  Number pid, thread, start_ns, duration_ns;

  // From "args".
  std::string label;  // the "name" that a metadata event gives
  Number device, to_device, stream, correlation, graph, bytes, registers, shared_bytes, copy_kind;
  Number node, forward_thread;  // an operator's autograd node; the second is set in a backward pass
  profile::Extents grid, block;
  std::vector<profile::OperatorInput> inputs;  // with PyTorch's words for the types
  std::vector<std::pair<std::string, double>> counters;
};

struct DeviceProperties {
  std::string name;
  Number id, memory_bytes, major, minor, compute_units, wave_size, threads_per_unit;
};

// What stands beside the events, before or after them.
struct Header {
  std::vector<DeviceProperties> devices;
  std::string host;
  Number rank, ranks, base_ns;
  std::uint64_t damaged_events = 0;
};

// Throws UserError if the JSON is cut off, or damaged outside its events.
Header read_events(const std::filesystem::path& path, const std::function<void(Event&)>& take);

}  // namespace memroof::import::torch
