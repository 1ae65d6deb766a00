#pragma once

// What `bench` measured, as text and JSON.

#include <string>

#include "bench/results.hpp"
#include "devices/ceilings.hpp"
#include "report/terminal/style.hpp"

// What `memroof bench` prints. The JSON of the ceilings is their file format, in devices/.
namespace memroof::report {

std::string ceilings_text(const devices::Ceilings& ceilings, const Style& style);

// A line for each kernel: its name, the bytes read and the bytes written. `doctor` reads this.
std::string known_traffic_text(const std::vector<bench::KnownKernel>& kernels);
std::string known_traffic_json(const std::vector<bench::KnownKernel>& kernels);

std::string laplacian_text(const bench::LaplacianResult& result, const Style& style);
std::string laplacian_json(const bench::LaplacianResult& result);

std::string gemm_text(const bench::GemmResults& results, const Style& style);
std::string gemm_json(const bench::GemmResults& results);

}  // namespace memroof::report
