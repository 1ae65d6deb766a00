#include <fmt/format.h>

#include <algorithm>

#include "report/short_names.hpp"
#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "report/wording/verdict.hpp"
#include "support/units.hpp"

namespace memroof::report::text {

std::size_t Page::shown(std::size_t rows, std::size_t usual) const {
  return rows_shown(rows, usual, options.all_rows);
}

std::string Page::cut_notice(std::size_t hidden, std::string_view what) const {
  if (hidden == 0) return {};
  Footnotes notice;
  notice.add(fmt::format("... and {} more {}; 'memroof analyze --all' lists them.",
                         support::format_count(hidden), what));
  return notice.draw(style);
}

std::optional<double> Page::per_step(profile::Id device, std::optional<double> total) const {
  const analysis::LoopResult* loop = result.main_loop(device);
  return total && loop != nullptr ? *total / static_cast<double>(loop->steps) : total;
}

std::string Page::device_cell(profile::Id device) const {
  return several_devices ? std::to_string(device) : "";
}

std::string Page::process_cell(profile::Id process) const {
  return several_processes ? std::to_string(process) : "";
}

namespace {

Page page_for(const analysis::Result& result, const TextOptions& options) {
  constexpr std::size_t longest_name = report_columns - 10;  // fits a finding's list
  Page page{.result = result, .options = options, .style = options.style};
  page.kernel_names = short_names_of(result.kernels, longest_name);
  page.ranked = result.ranking();
  page.several_devices = std::ranges::count_if(result.devices, has_work) > 1;
  page.several_processes = std::ranges::count_if(result.processes, has_work) > 1;
  return page;
}

// With sampled counters alone, the detail would say little beyond the kernel's row.
bool has_more_than_its_row(const analysis::KernelResult& kernel) {
  if (!kernel.phases.empty() || kernel.footprint) return true;
  const auto& hbm = kernel.traffic[Level::hbm];
  if (hbm && hbm->method != analysis::Method::counted && !kernel.traffic[Level::l1]) return false;
  const auto not_hbm = [](const auto& roof) { return roof.bound != analysis::Bound::hbm; };
  const auto other_row = [](const auto& row) { return row.value && !row.id.starts_with("hbm_"); };
  return std::ranges::any_of(kernel.roofline.roofs, not_hbm) ||
         std::ranges::any_of(kernel.speed_of_light, other_row);
}

std::string details_section(const Page& page) {
  constexpr std::size_t usual_selected = 3;
  const bool selected = page.result.filter.names_kernels();
  if (page.ranked.empty()) return {};
  if (!selected && !page.options.detail) {
    double all_ns = 0;
    for (const auto* kernel : page.ranked) all_ns += kernel->time_ns.value_or(0);
    const auto top = std::ranges::find_if(page.ranked, [&](const auto* kernel) {
      constexpr double least_share = 0.005;
      return has_more_than_its_row(*kernel) &&
             kernel->time_ns.value_or(all_ns) >= least_share * all_ns;
    });
    if (top == page.ranked.end()) return {};
    Footnotes hint;
    if (page.ranked.size() > 1) hint.add("--kernel REGEX gives this detail for other kernels.");
    return kernel_detail_section(page, **top) + hint.draw(page.style);
  }
  const std::size_t count =
      page.options.detail ? page.ranked.size() : page.shown(page.ranked.size(), usual_selected);
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += kernel_detail_section(page, *page.ranked[i]);
  return text + page.cut_notice(page.ranked.size() - count, "kernels' details");
}

}  // namespace
}  // namespace memroof::report::text

namespace memroof::report {

void write_text(std::ostream& out, const analysis::Result& result, const TextOptions& options) {
  const text::Page page = text::page_for(result, options);
  for (const auto section :
       {text::headline_section, text::warnings_section, text::groups_section, text::buffers_section,
        text::kernels_section, text::needs_section, text::findings_section, text::steps_section,
        text::transfers_section, text::processes_section, text::ranks_section, text::notes_section,
        text::details_section}) {
    out << section(page);
  }
}

}  // namespace memroof::report
