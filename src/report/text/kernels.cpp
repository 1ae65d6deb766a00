#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "report/text/named_table.hpp"
#include "report/text/page.hpp"
#include "report/wording/places.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

using analysis::KernelResult;
using Kernels = std::span<const KernelResult* const>;

constexpr std::size_t usual_kernels = 12;

// The first of the ranking, and always the longest, however little they have to gain.
std::vector<const KernelResult*> rows_to_show(const Page& page) {
  constexpr std::size_t longest_kept = 6;
  const std::size_t count = page.shown(page.ranked.size(), usual_kernels);
  std::vector<const KernelResult*> longest = page.ranked;
  std::ranges::stable_sort(longest, std::greater{}, &KernelResult::time_ns);
  longest.resize(std::min(longest_kept, count));
  std::size_t others = count - longest.size();
  std::vector<const KernelResult*> rows;
  for (const KernelResult* size : page.ranked) {
    const bool is_long = std::ranges::count(longest, size) > 0;
    if (!is_long && others == 0) continue;
    others -= is_long ? 0 : 1;
    rows.push_back(size);
  }
  return rows;
}

// Which of the table's columns have anything to say.
struct Columns {
  bool traffic = false;
  bool saving = false;
  bool pipes = false;
};

std::optional<double> busiest_pipe_pct(const KernelResult& kernel) {
  return std::max({kernel.pipes.tensor_pct, kernel.pipes.issue_pct, kernel.pipes.fp64_pct});
}

Columns columns_for(const Page& page, Kernels kernels) {
  Columns columns;
  for (const KernelResult* size : kernels) {
    columns.traffic |= size->traffic[Level::hbm].has_value();
    columns.saving |= size->saving_ns.has_value();
    columns.pipes |= busiest_pipe_pct(*size) && page.result.main_loop(size->device) != nullptr;
  }
  return columns;
}

std::string saving_cell(const Page& page, const KernelResult& kernel) {
  if (kernel.deferred_saving_ns > 0)
    return "(" + time_cell(page.per_step(kernel.device, kernel.deferred_saving_ns)) + ")";
  return kernel.saving_ns == 0 ? "0" : time_cell(page.per_step(kernel.device, kernel.saving_ns));
}

std::string calls_cell(const Page& page, const KernelResult& kernel) {
  const double calls = *page.per_step(kernel.device, static_cast<double>(kernel.calls));
  const bool whole = calls >= 10 || std::abs(calls - std::round(calls)) < 0.05 * calls;
  return whole ? support::format_count(static_cast<std::uint64_t>(std::llround(calls)))
               : fmt::format("{:.2g}", calls);
}

std::string bound_cell(const KernelResult& kernel) {
  if (kernel.communication) return "comm.";
  return kernel.bound ? std::string(name_of(*kernel.bound)) : "?";
}

std::vector<std::string> kernel_row(const Page& page, const KernelResult& kernel, Columns columns) {
  const auto calls = static_cast<double>(kernel.calls);
  TrafficCells hbm = traffic_cells(page.style, kernel.traffic[Level::hbm], calls);
  if (!kernel.traffic[Level::hbm]) {
    if (columns.traffic) hbm = {.read = {"-"}, .written = {"-"}, .rate = "-", .share = "-"};
    if (const auto* roof = kernel.roofline.roof(analysis::Bound::hbm)) {
      hbm.share = share_cell(page.style, roof->pct);
    }
  }
  // The table has a width to keep, and the share says what the rate would.
  const bool tight = columns.pipes;
  const bool has_share = !hbm.share.empty() && hbm.share != "-";
  return {"",
          page.device_cell(kernel.device),
          columns.saving ? saving_cell(page, kernel) : "",
          time_cell(page.per_step(kernel.device, kernel.time_ns)),
          calls_cell(page, kernel),
          !columns.traffic && kernel.time_ns ? time_cell(*kernel.time_ns / calls) : "",
          hbm.read.value,
          hbm.read.error,
          hbm.written.value,
          tight ? "" : hbm.written.error,
          tight && (has_share || hbm.rate == "-") ? "" : hbm.rate,
          hbm.share,
          hbm.ceiling_share.empty() && !tight ? hbm.bar : "",
          hbm.ceiling_share,
          columns.pipes ? format_pct(busiest_pipe_pct(kernel)) : "",
          columns.saving || columns.traffic || kernel.bound || kernel.communication
              ? bound_cell(kernel)
              : ""};
}

std::string kernels_table(const Page& page, Kernels kernels, Columns columns, Footnotes& notes) {
  Table table({{"kernel", Align::left, true},
               {"GPU"},
               {"saving"},
               {"time"},
               {.title = "calls", .gap = 1},
               {"a call"},
               {"read"},
               {.align = Align::left, .gap = 1},
               {.title = "written", .gap = 1},
               {.align = Align::left, .gap = 1},
               {.title = "GB/s", .gap = 1},
               {.title = "peak", .gap = 1},
               {.gap = 1},
               {.title = "ceil.", .gap = 1},
               {.title = "pipe", .gap = 1},
               {.title = "bound", .align = Align::left, .gap = 1}});
  std::vector<std::string> names;
  for (const auto* kernel : kernels) {
    table.add(kernel_row(page, *kernel, columns));
    names.push_back(placed_name(kernel->place, page.kernel_names[kernel->id]));
  }
  const bool placed = std::ranges::any_of(
      kernels, [](const KernelResult* size) { return !size->place.line.empty(); });
  const NamedTable drawn =
      draw_named(std::move(table), names, page.options.all_rows || placed, page.style);
  if (drawn.abbreviated) {
    notes.add("'..' marks a cut in a name; 'memroof analyze --all' gives the names more room.");
  }
  return drawn.lines;
}

std::string saving_basis(Kernels kernels) {
  bool measured = false;
  bool theoretical = false;
  for (const auto* kernel : kernels) {
    if (!kernel->saving_ns || kernel->roofline.roofs.empty()) continue;
    (kernel->roofline.roofs.front().measured() ? measured : theoretical) = true;
  }
  const std::string of_peak = fmt::format("{:.0f}% of its peak", analysis::attainable_pct_of_peak);
  const std::string target = !measured     ? of_peak
                             : theoretical ? "its measured ceiling, or else " + of_peak
                                           : "its measured ceiling";
  return fmt::format(
      "'saving' is the most to gain by removing waste, or by running the nearest roof at {}.",
      target);
}

std::string method_sentence(const Page& page, Kernels kernels) {
  std::set<analysis::Method> methods;
  double least_coverage_pct = 100;
  for (const auto* kernel : kernels) {
    const auto& hbm = kernel->traffic[Level::hbm];
    if (!hbm) continue;
    methods.insert(hbm->method);
    least_coverage_pct = std::min(least_coverage_pct, hbm->coverage_pct);
  }
  if (methods.empty()) return {};
  std::string text = fmt::format("Bytes are the {} traffic of one call. They were ",
                                 page.result.devices[kernels.front()->device].memory);
  for (const auto method : methods) {
    text += fmt::format("{}{}", method == *methods.begin() ? "" : " or ", name_of(method));
  }
  if (*methods.rbegin() != analysis::Method::counted) text += ", with 95% error bars";
  if (least_coverage_pct < 99.5) {
    text += fmt::format(", in as little as {} of a kernel's calls", format_pct(least_coverage_pct));
  }
  return text + ".";
}

Footnotes kernel_footnotes(const Page& page, Kernels kernels, Columns columns) {
  Footnotes notes;
  const std::string method = method_sentence(page, kernels);
  notes.add(method);
  if (columns.saving) notes.add(saving_basis(kernels));
  if (columns.pipes)
    notes.add("'pipe' shows the busiest of the tensor pipe, the FP64 pipe and instruction issue.");
  for (const auto* kernel : kernels) {
    if (std::ranges::count(page.ranked, kernel->id, &KernelResult::id) > 1)
      notes.add(page.result.sites.empty()
                    ? "A kernel has a row for each size of work that it does."
                    : "A kernel has a row for each part of the program, and each size of work.");
    if (kernel->deferred_saving_ns > 0)
      notes.add("A saving in brackets comes only once the host keeps up.");
    if (columns.saving && kernel->bound < analysis::Bound::migration && kernel->bound &&
        !kernel->saving_ns)
      notes.add(
          "No saving is given for a library's kernel, nor for one that is far below every roof.");
    notes.add_excess(kernel->traffic[Level::hbm]);
    const auto* roof = kernel->roofline.roof(analysis::Bound::hbm);
    if (roof != nullptr) notes.add_excess(roof->excess_cause);
    if ((columns.saving || columns.traffic) && !kernel->bound && !kernel->communication) {
      notes.add("'?' means that these figures do not show the limit; --kernel REGEX says why.");
    }
    if (kernel->communication) {
      notes.add(
          "'comm.' marks a collective. It waits for other GPUs, so it gets no bandwidth advice.");
    }
    // Where the device has no figure either, the headline has said why.
    const auto& traffic = kernel->traffic[Level::hbm];
    if (!traffic && page.result.devices[kernel->device].hbm) {
      notes.add(fmt::format("'-' means that the bytes are unknown: {}.", traffic.why()));
    }
  }
  return notes;
}

}  // namespace

std::string kernels_section(const Page& page) {
  if (page.ranked.empty()) return {};
  const std::vector<const KernelResult*> kernels = rows_to_show(page);
  const Columns columns = columns_for(page, kernels);
  double hidden_ns = 0;
  for (const auto* kernel : page.ranked)
    hidden_ns += page.per_step(kernel->device, kernel->time_ns).value_or(0);
  for (const auto* kernel : kernels)
    hidden_ns -= page.per_step(kernel->device, kernel->time_ns).value_or(0);
  Footnotes notes = kernel_footnotes(page, kernels, columns);
  const std::string table = kernels_table(page, kernels, columns, notes);
  const auto in_loop = [&](const KernelResult* kernel) {
    return page.result.main_loop(kernel->device) != nullptr;
  };
  std::string order = columns.saving ? "by the time that could be saved" : "longest first";
  if (std::ranges::any_of(kernels, in_loop)) {
    order = fmt::format("in one step{}, {}",
                        std::ranges::all_of(kernels, in_loop) ? "" : " where a GPU has a main loop",
                        order);
  }
  return heading(page.style, "Kernels", order) + table +
         page.cut_notice(page.ranked.size() - kernels.size(),
                         hidden_ns >= 1 ? "kernels, taking " + time_cell(hidden_ns) : "kernels") +
         notes.draw(page.style);
}

}  // namespace memroof::report::text
