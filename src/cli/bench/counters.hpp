#pragma once

#include <cstddef>

#include "bench/results.hpp"
#include "cli/bench/options.hpp"
#include "devices/ceilings.hpp"

// These run a benchmark's kernels again under the recorder, and add what the HBM counters saw to
// its results; or else the reason why they could not.
namespace memroof::cli {

void count_hbm_mixes(const BenchArguments& arguments, std::size_t buffer_bytes,
                     devices::Ceilings& ceilings);
void count_laplacian(const BenchArguments& arguments, bench::LaplacianResult& result);

}  // namespace memroof::cli
