#pragma once

#include <string>

#include "analysis/memory_chart.hpp"
#include "report/terminal/style.hpp"

namespace memroof::report {

// The drawing and its notes, indented by two, within 100 columns. Empty for no nodes.
std::string memory_chart_text(const analysis::MemoryChart& chart, const Style& style = {});

}  // namespace memroof::report
