#include "cli/html_report.hpp"

#include <set>

#include "devices/ceilings_file.hpp"
#include "devices/memory_name.hpp"
#include "report/html/pages.hpp"
#include "support/messages.hpp"

namespace memroof::cli {
namespace {

// Written afresh, so that the page meets only the current form of the document.
std::string ceilings_document(const profile::Device& device, const analysis::Options& options) {
  const auto ceilings = analysis::measure::ceilings_for(device, options);
  return ceilings ? devices::ceilings_to_json(*ceilings) : "";
}

}  // namespace

void write_html_report(std::ostream& out, const analysis::Analysis& analysis,
                       const analysis::Result& result,
                       const std::vector<std::filesystem::path>& source_folders) {
  const profile::Profile& profile = analysis.profile();
  std::vector<std::set<profile::Id>> processes(profile.devices.size());
  for (const auto& launch : profile.launches) processes[launch.device].insert(launch.process);
  report::html::Background background{.trees = analysis::sites::code_trees(analysis, result),
                                      .chart = analysis::time_chart::time_chart(analysis, result)};
  for (profile::Id id = 0; id < profile.devices.size(); ++id) {
    background.devices.push_back({analysis::glossary(analysis, id),
                                  ceilings_document(profile.devices[id], analysis.options()),
                                  {processes[id].begin(), processes[id].end()}});
  }
  background.source = report::html::source_text(result, background.trees, source_folders);
  if (!source_folders.empty() && background.source.empty())
    support::tell(
        "--source found none of the files that the page names, so it has no source text.");
  report::html::write_analysis_page(out, result, std::move(background));
}

void write_html_ceilings(std::ostream& out, const std::string& ceilings_json) {
  const std::string board = devices::ceilings_from_json(ceilings_json, "the ceilings").device_name;
  report::html::write_ceilings_page(out, ceilings_json, devices::memory_of_board(board));
}

}  // namespace memroof::cli
