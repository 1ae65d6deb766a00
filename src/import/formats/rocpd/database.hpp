#pragma once

// rocpd, the SQLite database that rocprofv3 writes by default from ROCm 7 on.

#include <vector>

#include "import/format.hpp"

namespace memroof::import::rocpd {

bool is_database(const InputFile& file);

// A part for each process. The environment that the database records is never read.
std::vector<Part> read_database(const InputFile& file);

}  // namespace memroof::import::rocpd
