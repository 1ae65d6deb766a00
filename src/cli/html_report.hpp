#pragma once

#include <ostream>

#include "analysis/analysis.hpp"

namespace memroof::cli {

// Gathers what the page shows beyond `result`, which is of the same arguments, and writes it.
void write_html_report(std::ostream& out, const analysis::Analysis& analysis,
                       const analysis::Result& result);

}  // namespace memroof::cli
