#pragma once

// A kernel's roofline in words.

#include <string>
#include <string_view>
#include <vector>

#include "analysis/kernel_result.hpp"

namespace memroof::report::text {

// "Limiting roof: HBM, 1.23x above the kernel's rate." Empty if the kernel has no roofs.
std::string roofline_reading(const analysis::KernelResult& kernel);

// What qualifies its figures, and what is missing, with the commands that would collect it.
std::vector<std::string> roofline_caveats(const analysis::KernelResult& kernel,
                                          std::string_view memory);

}  // namespace memroof::report::text
