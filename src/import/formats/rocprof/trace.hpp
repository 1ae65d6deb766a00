#pragma once

// The trace of rocprof v1, which it writes twice: as <name>.db and as <name>.json.

#include <cstdint>
#include <string>
#include <vector>

#include "import/format.hpp"
#include "import/formats/amd/execution.hpp"
#include "import/formats/rocprof/rocminfo.hpp"

namespace memroof::import::rocprof {

struct TracedCall : amd::Event {
  std::string function;
  std::string arguments;  // "( dst(0x72b1bbe0) src(0x72b4876d) sizeBytes(66977856) kind(1))"
};

// A kernel or a copy. Its size is only in the arguments of the call with the same correlation.
struct TracedOperation : amd::Event {
  std::string name;
  std::int64_t agent = 0;
};

struct Trace {
  std::vector<TracedCall> calls;
  std::vector<TracedOperation> operations;
};

bool is_copy_operation(std::string_view name);

bool is_trace_database(const InputFile& file);
Trace read_trace_database(const InputFile& file);

bool is_trace_json(const InputFile& file);
// Adds the trace's own description of the GPUs to `rocminfo`.
Trace read_trace_json(const InputFile& file, Rocminfo& rocminfo);

Part part_of_trace(Trace trace, const std::filesystem::path& origin, const amd::Agents& agents);

}  // namespace memroof::import::rocprof
