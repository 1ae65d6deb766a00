#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "report/text/named_table.hpp"
#include "report/text/page.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

using analysis::KernelResult;
using analysis::Level;
using Kernels = std::span<const KernelResult* const>;

constexpr std::size_t usual_kernels = 12;

std::string bound_cell(const KernelResult& kernel) {
  if (kernel.communication) return "comm.";
  return kernel.bound ? std::string(name_of(*kernel.bound)) : "?";
}

std::vector<std::string> kernel_row(const Page& page, const KernelResult& kernel, bool any_traffic,
                                    bool any_saving) {
  const auto calls = static_cast<double>(kernel.calls);
  TrafficCells hbm = traffic_cells(page.style, kernel.traffic[Level::hbm], calls);
  if (!kernel.traffic[Level::hbm]) {
    if (any_traffic) hbm = {.read = {"-"}, .written = {"-"}, .rate = "-", .share = "-"};
    if (const auto* roof = kernel.roofline.roof(analysis::Bound::hbm)) {
      hbm.share = share_cell(page.style, roof->pct);
    }
  }
  const bool time_a_call = !any_traffic && kernel.time_ns;
  return {"",
          page.device_cell(kernel.device),
          any_saving ? time_cell(kernel.saving_ns) : "",
          time_cell(kernel.time_ns),
          support::format_count(kernel.calls),
          time_a_call ? time_cell(*kernel.time_ns / calls) : "",
          hbm.read.value,
          hbm.read.error,
          hbm.written.value,
          hbm.written.error,
          hbm.rate,
          hbm.share,
          hbm.ceiling_share.empty() ? hbm.bar : "",
          hbm.ceiling_share,
          any_saving || kernel.bound || kernel.communication ? bound_cell(kernel) : ""};
}

std::string kernels_table(const Page& page, Kernels kernels, bool any_saving, Footnotes& notes) {
  const bool any_traffic = std::ranges::any_of(
      kernels, [](const auto* kernel) { return kernel->traffic[Level::hbm].has_value(); });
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
               {.title = "bound", .align = Align::left, .gap = 1}});
  std::vector<std::string> names;
  for (const auto* kernel : kernels) {
    table.add(kernel_row(page, *kernel, any_traffic, any_saving));
    names.push_back(page.kernel_names[kernel->id]);
  }
  const NamedTable drawn = draw_named(std::move(table), names, page.options.all_rows, page.style);
  if (drawn.abbreviated) {
    notes.add("'..' marks a cut in a name; 'memroof analyze --all' gives the names more room.");
  }
  return drawn.lines;
}

std::string saving_basis(Kernels kernels) {
  bool measured = false;
  bool theoretical = false;
  for (const auto* kernel : kernels) {
    if (!kernel->saving_ns) continue;
    (kernel->roofline.roofs.front().measured() ? measured : theoretical) = true;
  }
  const std::string of_peak = fmt::format("{:.0f}% of its peak", analysis::attainable_pct_of_peak);
  const std::string target = !measured     ? of_peak
                             : theoretical ? "its measured ceiling, or else " + of_peak
                                           : "its measured ceiling";
  return fmt::format(
      "Saving: the most to gain by removing waste, or by running the nearest roof at {}.", target);
}

std::string method_sentence(Kernels kernels) {
  std::set<analysis::Method> methods;
  double least_coverage_pct = 100;
  for (const auto* kernel : kernels) {
    const auto& hbm = kernel->traffic[Level::hbm];
    if (!hbm) continue;
    methods.insert(hbm->method);
    least_coverage_pct = std::min(least_coverage_pct, hbm->coverage_pct);
  }
  if (methods.empty()) return {};
  std::string text = "Bytes are the HBM traffic of one call: ";
  for (const auto method : methods) {
    text += fmt::format("{}{}", method == *methods.begin() ? "" : " or ", name_of(method));
  }
  if (*methods.rbegin() != analysis::Method::counted) text += ", with 95% error bars";
  if (least_coverage_pct < 99.5) {
    text +=
        fmt::format("; from as little as {} of a kernel's calls", format_pct(least_coverage_pct));
  }
  return text + ".";
}

Footnotes kernel_footnotes(const Page& page, Kernels kernels, bool any_saving) {
  Footnotes notes;
  const std::string method = method_sentence(kernels);
  notes.add(method);
  if (any_saving) notes.add(saving_basis(kernels));
  for (const auto* kernel : kernels) {
    notes.add_excess(kernel->traffic[Level::hbm]);
    const auto* roof = kernel->roofline.roof(analysis::Bound::hbm);
    if (roof != nullptr) notes.add_excess(roof->excess_cause);
    if (any_saving && !kernel->bound && !kernel->communication) {
      notes.add("?: these figures do not show the limit; --kernel REGEX says why.");
    }
    if (kernel->communication) {
      notes.add(
          "comm.: communication. A collective waits for other GPUs, so it gets no bandwidth "
          "advice.");
    }
    // Where the device has no figure either, the headline has said why.
    const auto why = kernel->unknown.find("traffic.hbm");
    if (why != kernel->unknown.end() && page.result.devices[kernel->device].hbm) {
      notes.add("No bytes where the table has '-': " + why->second + ".");
    }
  }
  return notes;
}

}  // namespace

std::string kernels_section(const Page& page) {
  if (page.ranked.empty()) return {};
  const Kernels all = page.ranked;
  const Kernels kernels = all.first(page.shown(all.size(), usual_kernels));
  const bool any_saving = std::ranges::any_of(
      kernels, [](const auto* kernel) { return kernel->saving_ns.has_value(); });
  double hidden_ns = 0;
  for (const auto* kernel : all.subspan(kernels.size())) hidden_ns += kernel->time_ns.value_or(0);
  Footnotes notes = kernel_footnotes(page, kernels, any_saving);
  const std::string table = kernels_table(page, kernels, any_saving, notes);
  return heading(page.style, "Kernels",
                 any_saving ? "by the time that could be saved" : "longest first") +
         table +
         page.cut_notice(all.size() - kernels.size(),
                         hidden_ns > 0 ? "kernels, taking " + time_cell(hidden_ns) : "kernels") +
         notes.draw(page.style);
}

}  // namespace memroof::report::text
