#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace memroof::cli {

// Gathers what the page shows beyond `result`, which is of the same arguments, and writes it.
// Source text comes only from the folders given.
void write_html_report(std::ostream& out, const analysis::Analysis& analysis,
                       const analysis::Result& result,
                       const std::vector<std::filesystem::path>& source_folders);

void write_html_ceilings(std::ostream& out, const std::string& ceilings_json);

}  // namespace memroof::cli
