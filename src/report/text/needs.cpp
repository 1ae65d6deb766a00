#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/numbers.hpp"
#include "report/text/cells.hpp"
#include "report/text/named_table.hpp"
#include "report/text/page.hpp"
#include "report/wording/places.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

struct NeedsRow {
  std::string name;
  std::uint64_t all_calls = 0;
  const analysis::Efficiency* efficiency = nullptr;
};

std::string two_gaps(const NeedsRow& row) {
  const analysis::Efficiency& efficiency = *row.efficiency;
  std::string text =
      prose(fmt::format("{} less traffic is a speed-up of {}, from {} effective to {}{}. That is a "
                        "target and not a limit.",
                        format_tenths_pct(efficiency.traffic_reduction_pct),
                        format_speedup(efficiency.speedup_from_traffic),
                        support::format_rate(*efficiency.effective_bytes_per_s),
                        support::format_rate(*efficiency.target_bytes_per_s),
                        efficiency.target_pct_of_peak
                            ? fmt::format(", {} of peak", format_pct(efficiency.target_pct_of_peak))
                            : ""),
            "    Wasted traffic:   ");
  if (const auto speedup = efficiency.speedup_from_saturation) {
    text +=
        prose(*speedup < 1.005
                  ? "none, since it runs at its nearest roof."
                  : fmt::format("reaching its nearest roof is a separate speed-up, of up to {}.",
                                format_speedup(speedup)),
              "    Unused bandwidth: ");
  }
  return "\n" + prose(cut_to(row.name, report_columns - 2)) + text;
}

// Where a cache holds nearly all the data, the figure only measures noise.
std::string efficiency_cell(std::optional<double> pct) {
  return pct > 999 ? ">999%" : format_tenths_pct(pct);
}

void add_needs_row(const Page& page, const NeedsRow& row, Table& table, Footnotes& notes) {
  const analysis::Efficiency& efficiency = *row.efficiency;
  const std::string calls = support::format_count(efficiency.calls);
  table.add(
      {row.name,
       efficiency.calls == row.all_calls ? calls
                                         : calls + "/" + support::format_count(row.all_calls),
       bytes_cell(*efficiency.needed_bytes / static_cast<double>(efficiency.calls)),
       efficiency.fits_in_cache ? "c" : "", gigabytes_per_s_cell(efficiency.effective_bytes_per_s),
       efficiency.effective_pct_of_peak ? share_cell(page.style, efficiency.effective_pct_of_peak)
                                        : "",
       efficiency_cell(efficiency.fetch_efficiency_pct),
       efficiency_cell(efficiency.write_efficiency_pct),
       format_tenths_pct(efficiency.traffic_reduction_pct),
       format_speedup(efficiency.speedup_from_traffic),
       efficiency.speedup_from_traffic ? format_speedup(efficiency.speedup_from_saturation) : ""});
  if (efficiency.speedup_from_traffic) {
    notes.add(
        "'fetch' and 'write' are the needed bytes as a share of those moved. 'no waste' is the "
        "speed-up from moving only those, and 'at roof' that from reaching the nearest roof.");
  }
  if (efficiency.fits_in_cache) notes.add("'c' means that a call's data fits in the cache.");
  if (efficiency.effective_pct_of_peak > 100) {
    notes.add_excess("a cache served some of the bytes, or the needs are overstated");
  }
  if (std::max(efficiency.fetch_efficiency_pct, efficiency.write_efficiency_pct) >= 100.05) {
    notes.add("An efficiency is above 100% where the cache keeps data from one call to the next.");
  }
  if (efficiency.method == analysis::Method::modelled) {
    notes.add(page.result.buffers.empty() ? "Where no rule gives the needed bytes, they are worked "
                                            "out from the operators' shapes."
                                          : "The needed bytes are measured footprints, or else are "
                                            "worked out from the operators' shapes.");
  }
  if (!efficiency.traffic_reduction_pct && !efficiency.overstated) {
    notes.add("Without HBM counters, wasted traffic cannot be told from unused bandwidth.");
  }
}

}  // namespace

std::string needs_section(const Page& page) {
  constexpr std::size_t usual_needs_rows = 10;
  std::vector<NeedsRow> rows;
  for (const auto& step : page.result.steps) {
    if (step.efficiency.needed_bytes) {
      rows.push_back({"step " + support::printable(step.name), step.count, &step.efficiency});
    }
  }
  for (const auto& kernel : page.result.kernels) {
    // Operators and footprints give set-up its needs too, which nobody asked for.
    const bool only_set_up = std::ranges::all_of(kernel.sizes, &analysis::KernelResult::set_up);
    if (kernel.efficiency.needed_bytes &&
        (!only_set_up || kernel.efficiency.method == analysis::Method::declared)) {
      const std::string device = page.device_cell(kernel.device);
      rows.push_back({(device.empty() ? "" : "GPU " + device + ": ") +
                          placed_name({kernel.place.part}, page.kernel_names[kernel.id]),
                      kernel.calls, &kernel.efficiency});
    }
  }
  if (rows.empty()) return {};

  Table table({{"kernel", Align::left, true},
               {"calls"},
               {"needs"},
               {.align = Align::left, .gap = 1},
               {"GB/s"},
               {"peak"},
               {"fetch"},
               {"write"},
               {"wasted"},
               {"no waste"},
               {"at roof"}});
  Footnotes notes;
  const std::size_t count = page.shown(rows.size(), usual_needs_rows);
  std::vector<std::string> names;
  for (const NeedsRow& row : std::span(rows).first(count)) {
    add_needs_row(page, row, table, notes);
    names.push_back(row.name);
  }
  const auto explained = std::ranges::find_if(rows, [](const NeedsRow& row) {
    return row.efficiency->target_bytes_per_s &&
           (row.efficiency->method == analysis::Method::declared ||
            row.efficiency->traffic_reduction_pct >= 5);
  });
  return heading(page.style, "Needed bytes",
                 "a call; effective bandwidth and efficiency count only those") +
         (page.result.sites.empty() ? table.draw(page.style)
                                    : draw_named(table, names, true, page.style).lines) +
         page.cut_notice(rows.size() - count, "kernels") + notes.draw(page.style) +
         (explained == rows.end() ? "" : two_gaps(*explained));
}

}  // namespace memroof::report::text
