#pragma once

#include <vector>

#include "import/format.hpp"

namespace memroof::import::torch {

// The timeline, if it has device work, and the launches that counters were read for, if any. Throws
// NothingMeasured if there is neither.
std::vector<Part> read_trace(const InputFile& file, const CounterFilter& wants_counter);

}  // namespace memroof::import::torch
