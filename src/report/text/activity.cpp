// The tables of steps and processes.

#include <fmt/format.h>

#include <algorithm>

#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "report/wording/verdict.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

constexpr std::size_t usual_rows = 8;

std::string process_label(const analysis::ProcessResult& process) {
  std::string label;
  if (process.rank) label += fmt::format("rank {} ", *process.rank);
  if (process.pid) label += fmt::format("pid {} ", *process.pid);
  if (!process.host.empty()) label += fmt::format("on {} ", process.host);
  return support::printable(support::trimmed(label + process.command));
}

}  // namespace

std::string steps_section(const Page& page) {
  if (page.result.steps.empty()) return {};
  // A main loop comes first, since ranges around compiling or loading may well be longer.
  std::vector<const analysis::StepResult*> steps;
  steps.reserve(page.result.steps.size());
  for (const auto& step : page.result.steps) steps.push_back(&step);
  std::ranges::stable_partition(steps, [&](const auto* step) {
    return step->loop && &*step->loop == page.result.main_loop(step->device);
  });
  Table table({{"step", Align::left, true},
               {"GPU"},
               {"proc"},
               {"count"},
               {"median"},
               {"p99"},
               {"idle"},
               {"gap"},
               {"read"},
               {"written"},
               {"GB/s"},
               {"peak"}});
  Footnotes notes;
  notes.add(
      "Idle time and bytes are means for one step. The gap is the median time between two steps.");
  const std::size_t count = page.shown(steps.size(), usual_rows);
  for (std::size_t i = 0; i < count; ++i) {
    const auto& step = *steps[i];
    const auto times = static_cast<double>(step.count);
    const TrafficCells hbm = traffic_cells(page.style, step.hbm, times);
    table.add({support::printable(step.name), page.device_cell(step.device),
               page.several_devices ? "" : page.process_cell(step.process),
               support::format_count(step.count), time_cell(step.median_ns), time_cell(step.p99_ns),
               step.idle_ns ? time_cell(*step.idle_ns / times) : "-", time_cell(step.median_gap_ns),
               hbm.read.value, hbm.written.value, hbm.rate, hbm.share});
    notes.add_excess(step.hbm);
    if (step.kind == analysis::StepKind::range && step.loop && step.loop->slowed_steps > 0)
      notes.add("A range's row includes the steps that memroof slowed to read their stacks.");
    if (!step.time_ns) notes.add(sentence("No times: " + std::string(step.time_ns.why())));
  }
  return heading(page.style, "Steps", "loops, graph launches and ranges, timed on the device") +
         table.draw(page.style) + page.cut_notice(steps.size() - count, "kinds of step") +
         notes.draw(page.style);
}

std::string processes_section(const Page& page) {
  if (!page.several_processes) return {};
  std::vector<const analysis::ProcessResult*> active;
  for (const auto& process : page.result.processes) {
    if (has_work(process)) active.push_back(&process);
  }
  Table table({{"proc"},
               {"", Align::left, true},
               {"launches"},
               {"span"},
               {"read"},
               {.align = Align::left, .gap = 1},
               {"written"},
               {"GB/s"},
               {"peak"},
               {.gap = 1}});
  Footnotes notes;
  const std::size_t count = page.shown(active.size(), usual_rows);
  for (std::size_t i = 0; i < count; ++i) {
    const auto& process = *active[i];
    const TrafficCells hbm = traffic_cells(page.style, process.hbm);
    table.add({std::to_string(process.id), process_label(process),
               support::format_count(process.launches),
               process.window_ns ? time_cell(process.window_ns) : "", hbm.read.value,
               hbm.read.error, hbm.written.value, hbm.rate, hbm.share, hbm.bar});
    notes.add_excess(process.hbm);
  }
  return heading(page.style, "Processes", "each rate is over that process's own span") +
         table.draw(page.style) + page.cut_notice(active.size() - count, "processes") +
         notes.draw(page.style);
}

}  // namespace memroof::report::text
