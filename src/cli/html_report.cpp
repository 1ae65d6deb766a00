#include "cli/html_report.hpp"

#include <set>

#include "devices/ceilings_file.hpp"
#include "report/html/pages.hpp"

namespace memroof::cli {
namespace {

// Written afresh, so that the page meets only the current form of the document.
std::string ceilings_document(const profile::Device& device, const analysis::Options& options) {
  if (options.ceilings) return devices::ceilings_to_json(*options.ceilings);
  if (device.ceilings.empty()) return {};
  return devices::ceilings_to_json(
      devices::ceilings_from_json(device.ceilings, "the ceilings stored in the input"));
}

}  // namespace

void write_html_report(std::ostream& out, const analysis::Analysis& analysis,
                       const analysis::Result& result) {
  const profile::Profile& profile = analysis.profile();
  std::vector<std::set<profile::Id>> processes(profile.devices.size());
  for (const auto& launch : profile.launches) processes[launch.device].insert(launch.process);
  std::vector<report::html::DeviceBackground> backgrounds;
  backgrounds.reserve(profile.devices.size());
  for (profile::Id id = 0; id < profile.devices.size(); ++id) {
    backgrounds.push_back({analysis::glossary(analysis, id),
                           ceilings_document(profile.devices[id], analysis.options()),
                           {processes[id].begin(), processes[id].end()}});
  }
  report::html::write_analysis_page(out, result, backgrounds,
                                    analysis::time_chart::time_chart(analysis, result));
}

}  // namespace memroof::cli
