#pragma once

// Tables with a row per dispatch and a column per counter, or no counters at all:
//   Index,KernelName,gpu-id,...,TCC_HIT_sum,TCC_HIT[0],TCC_HIT[1],...,BeginNs,EndNs

#include <string_view>

#include "import/format.hpp"
#include "import/formats/amd/execution.hpp"

namespace memroof::import::amd {

// `wants_counter` may be empty, which keeps every counter. Call settle() on the result.
Part read_wide_counters(const InputFile& file, std::string_view source, const Agents& agents,
                        const CounterFilter& wants_counter = {});

}  // namespace memroof::import::amd
