#pragma once

// Each command's page. Its figures are those of --format json; a second document, "extras", holds
// the text report's words and what only the charts need.

#include <ostream>
#include <string>
#include <vector>

#include "analysis/glossary.hpp"
#include "analysis/result.hpp"
#include "analysis/time_chart/time_chart.hpp"
#include "report/html/source_text.hpp"
#include "report/model/sim_report.hpp"

namespace memroof::report::html {

struct DeviceBackground {
  std::vector<analysis::GlossaryEntry> glossary;
  std::string ceilings_json;  // empty if there are none
  std::vector<profile::Id> processes;
};

// What a page shows beyond the result.
struct Background {
  std::vector<DeviceBackground> devices;  // they go with those of the result
  analysis::sites::CodeTrees trees;
  SourceText source;
  analysis::time_chart::TimeChart chart;
};

void write_analysis_page(std::ostream& out, const analysis::Result& result, Background background);

// `memory` is "HBM" or "DRAM".
void write_ceilings_page(std::ostream& out, std::string_view ceilings_json,
                         std::string_view memory);

// `ceilings_json` is what the simulations were held against, or empty.
void write_sim_page(std::ostream& out, const SimReport& sim, std::string_view ceilings_json);

}  // namespace memroof::report::html
