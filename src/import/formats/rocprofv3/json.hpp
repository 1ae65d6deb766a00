#pragma once

// rocprofv3's JSON: {"rocprofiler-sdk-tool": [an object for each process]}.

#include <vector>

#include "import/format.hpp"

namespace memroof::import::rocprofv3 {

bool is_json(const InputFile& file);
std::vector<Part> read_json(const InputFile& file);  // a part for each process

}  // namespace memroof::import::rocprofv3
