#include <fmt/format.h>

#include <algorithm>

#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "report/text/memory_chart_text.hpp"
#include "report/text/page.hpp"
#include "report/text/speed_of_light_text.hpp"
#include "report/wording/loop.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

using analysis::KernelResult;

std::string part(const Page& page, std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n  {}\n{}", page.style.paint(title, Tone::accent), body);
}

template <typename Size>
std::string dimensions(const std::array<Size, 3>& size) {
  if (size[0] == 0) return {};
  if (size[2] > 1) return fmt::format("{}x{}x{}", size[0], size[1], size[2]);
  return size[1] > 1 ? fmt::format("{}x{}", size[0], size[1]) : std::to_string(size[0]);
}

std::string shapes_text(const Page& page, const KernelResult& kernel) {
  constexpr std::size_t usual_shapes = 5;
  if (kernel.shapes.size() == 1 && kernel.shapes.front().shape.grid[0] == 0) return {};
  Table table({{"grid", Align::left, true},
               {"block", Align::left},
               {"regs"},
               {devices::vendor_of(kernel.vendor).lds_column},
               {"calls"},
               {"a call"},
               {"read"},
               {.align = Align::left, .gap = 1},
               {"written"},
               {"GB/s"},
               {"peak"}});
  Footnotes notes;
  const std::size_t count = page.shown(kernel.shapes.size(), usual_shapes);
  for (std::size_t i = 0; i < count; ++i) {
    const auto& result = kernel.shapes[i];
    const profile::Shape& shape = result.shape;
    const auto calls = static_cast<double>(result.calls);
    const TrafficCells hbm = traffic_cells(page.style, result.traffic[Level::hbm], calls);
    table.add({dimensions(shape.grid), dimensions(shape.block),
               shape.registers ? std::to_string(*shape.registers) : "",
               shape.shared_bytes > 0U ? bytes_cell(*shape.shared_bytes) : "",
               support::format_count(result.calls),
               result.time_ns ? time_cell(*result.time_ns / calls) : "-", hbm.read.value,
               hbm.read.error, hbm.written.value, hbm.rate, hbm.share});
    notes.add_excess(result.traffic[Level::hbm]);
  }
  return table.draw(page.style) + page.cut_notice(kernel.shapes.size() - count, "shapes") +
         notes.draw(page.style);
}

std::string phases_table(const Page& page, const KernelResult& size) {
  if (size.phases.empty()) return {};
  Table table({{"from"},
               {"to"},
               {"read"},
               {"written"},
               {"GB/s"},
               {"peak"},
               {"tensor"},
               {"issue"},
               {"FP64"},
               {"bound", Align::left}});
  const auto pipe_cell = [](std::optional<double> pct) { return pct ? format_pct(pct) : ""; };
  for (const analysis::Phase& phase : size.phases) {
    const TrafficCells hbm = traffic_cells(page.style, phase.hbm);
    table.add({time_cell(phase.from_ns), time_cell(phase.to_ns), hbm.read.value, hbm.written.value,
               hbm.rate, hbm.share, pipe_cell(phase.pipes.tensor_pct),
               pipe_cell(phase.pipes.issue_pct), pipe_cell(phase.pipes.fp64_pct),
               phase.bound ? std::string(name_of(*phase.bound)) : "?"});
  }
  return table.draw(page.style);
}

// With one kernel in the report, its findings have all been given above.
std::string own_findings_text(const Page& page, const KernelResult& kernel) {
  if (page.ranked.size() == 1) return {};
  std::string text;
  for (const auto& finding : kernel.findings) {
    const std::string saving = saving_lead(page.result, kernel.device, finding);
    text +=
        prose(fmt::format("{} {} Evidence: {}.", saving, finding.text, finding.evidence), "  - ");
  }
  return text;
}

std::string counter_problems_text(const Page& page, const KernelResult& kernel) {
  std::string text;
  for (const auto& problem : kernel.counter_problems) {
    const auto warned = [&](const auto& warning) { return warning.text == problem.text; };
    if (std::ranges::none_of(page.result.warnings, warned)) text += prose(problem.text, "  ! ");
  }
  return text;
}

}  // namespace

std::string kernel_detail_section(const Page& page, const KernelResult& kernel) {
  constexpr std::size_t longest_full_name = 3 * (report_columns - 10);
  const std::string& name = page.kernel_names[kernel.id];
  const std::string device = page.device_cell(kernel.device);
  std::string which = device.empty() ? "" : "on GPU " + device;
  if (kernel.calls < page.result.kernels[kernel.id].calls && kernel.time_ns) {
    which += fmt::format("{}its {} of {}", which.empty() ? "" : ", ", counted(kernel.calls, "call"),
                         time_cell(*kernel.time_ns / static_cast<double>(kernel.calls)));
  }
  std::string text = heading(page.style, "Detail: " + name, which);
  if (name != kernel.name) {
    Footnotes full_name;
    full_name.add(page.options.all_rows
                      ? kernel.name
                      : cut_to(support::printable(kernel.name), longest_full_name));
    text += full_name.draw(page.style);
  }
  text += shapes_text(page, page.result.kernels[kernel.id]);
  text += part(page, "Footprint", footprint_text(page, kernel));
  // Its mean rates describe none of its phases.
  if (!kernel.phases.empty()) return text + part(page, "Phases", phases_table(page, kernel));
  return text + part(page, "Roofline", roofline_text(page, kernel)) +
         part(page, "Findings", own_findings_text(page, kernel)) +
         part(page, "Faults in the counters", counter_problems_text(page, kernel)) +
         part(page, "Memory chart", memory_chart_text(kernel.memory_chart, page.style)) +
         part(page, "Speed of light", speed_of_light_text(kernel.speed_of_light, page.style));
}

}  // namespace memroof::report::text
