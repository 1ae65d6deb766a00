#pragma once

#include <ostream>

#include "analysis/result.hpp"
#include "metrics/catalog.hpp"

namespace memroof::cli {

// Gathers what the page shows beyond `result`, which is of the same arguments, and writes it.
void write_html_report(std::ostream& out, const profile::Profile& profile,
                       const analysis::Options& options, const metrics::Catalog& catalog,
                       const analysis::Result& result);

}  // namespace memroof::cli
