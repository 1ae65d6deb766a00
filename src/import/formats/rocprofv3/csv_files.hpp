#pragma once

// Sorts a folder's CSV files by the execution that wrote them.

#include <cstdint>
#include <vector>

#include "import/format.hpp"
#include "import/formats/amd/execution.hpp"

namespace memroof::import::rocprofv3 {

// In the order of reading: only calls name the process, and counters look for their launches.
enum class CsvKind : std::uint8_t { calls, kernels, copies, counters, agents, none };

CsvKind csv_kind(const InputFile& file);

struct CsvFile {
  const InputFile* file = nullptr;
  CsvKind kind = CsvKind::none;
};

struct CsvExecution {
  amd::Agents agents;
  std::vector<CsvFile> files;  // by kind; they point into the request
};

std::vector<CsvExecution> csv_executions(const Request& request);

}  // namespace memroof::import::rocprofv3
