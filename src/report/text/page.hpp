#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/result.hpp"
#include "report/report.hpp"
#include "report/terminal/layout.hpp"
#include "report/terminal/table.hpp"

namespace memroof::report::text {

// What every section of the text report draws from.
struct Page {
  const analysis::Result& result;
  const TextOptions& options;
  const Style& style;
  std::vector<std::string> kernel_names;              // short and printable, by kernel id
  std::vector<const analysis::KernelResult*> ranked;  // Result::ranking
  bool several_devices = false;                       // with selected work
  bool several_processes = false;

  // How many of `rows` to show where a list is normally cut at `usual`.
  [[nodiscard]] std::size_t shown(std::size_t rows, std::size_t usual) const;
  // "... and 12 more kernels; --all lists them." Empty if nothing was cut.
  [[nodiscard]] std::string cut_notice(std::size_t hidden, std::string_view what) const;

  // A total over the device's main loop, for one step. Where it has none, the total.
  [[nodiscard]] std::optional<double> per_step(profile::Id device,
                                               std::optional<double> total) const;

  // Cells of columns that appear only where there are several.
  [[nodiscard]] std::string device_cell(profile::Id device) const;
  [[nodiscard]] std::string process_cell(profile::Id process) const;
};

// Each returns whole lines, or nothing if it has nothing to say.
std::string headline_section(const Page& page);
std::string warnings_section(const Page& page);
std::string groups_section(const Page& page);
std::string buffers_section(const Page& page);
std::string kernels_section(const Page& page);
std::string needs_section(const Page& page);
std::string findings_section(const Page& page);
std::string steps_section(const Page& page);
std::string transfers_section(const Page& page);
std::string processes_section(const Page& page);
std::string ranks_section(const Page& page);
std::string notes_section(const Page& page);
std::string kernel_detail_section(const Page& page, const analysis::KernelResult& kernel);

// Its buffers and its lines. Nothing if the profile has no footprints.
std::string footprint_text(const Page& page, const analysis::KernelResult& kernel);
// The roofs as a table, under a plot if the kernel has FLOPs.
std::string roofline_text(const Page& page, const analysis::KernelResult& kernel);
std::string roofline_plot(const Style& style, const analysis::Roofline& roofline);

}  // namespace memroof::report::text
