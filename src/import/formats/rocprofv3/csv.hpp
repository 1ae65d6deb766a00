#pragma once

// rocprofv3's CSV files, <pid or chosen name>_<kind>.csv: counter_collection, kernel_trace,
// memory_copy_trace, the API and marker traces, and agent_info.

#include <vector>

#include "import/format.hpp"

namespace memroof::import::rocprofv3 {

bool is_csv(const InputFile& file);

// A part for each execution. The request's files of other formats are passed over.
std::vector<Part> read_csv(const Request& request);

}  // namespace memroof::import::rocprofv3
