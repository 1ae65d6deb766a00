#include <fmt/format.h>

#include <algorithm>

#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "report/wording/roofline_reading.hpp"
#include "support/units.hpp"

namespace memroof::report::text {
namespace {

using analysis::Bound;
using analysis::KernelResult;
using analysis::Roof;

std::optional<Level> level_of(const Roof& roof) {
  for (const auto level : all_levels) {
    if (analysis::bound_at[level] == roof.bound && roof.limit) return level;
  }
  return std::nullopt;
}

std::vector<std::string> roof_row(const Style& style, const KernelResult& kernel,
                                  const Roof& roof) {
  constexpr std::size_t bar_columns = 12;
  const auto level = level_of(roof);
  const auto rate = [&](double per_s) {
    return level ? support::format_rate(per_s) : flops_per_s_cell(per_s);
  };
  const double intensity = level ? kernel.roofline.intensity[*level].value_or(0) : 0;
  const bool in_full = intensity >= 1000 && intensity < 1e9;
  const bool at_most = level && kernel.traffic[*level]->upper_bound;
  return {roof.label,
          level ? (at_most ? "<=" : "") + bytes_cell(kernel.traffic[*level]->bytes) : "",
          in_full         ? support::format_count(static_cast<std::uint64_t>(intensity))
          : intensity > 0 ? fmt::format("{:.3g}", intensity)
                          : "",
          roof.limit ? rate(*roof.limit * roof.pct / 100) : "",
          roof.limit ? rate(*roof.limit) : "",
          roof.limit ? std::string(to_string(roof.source)) : "",
          share_cell(style, roof.pct),
          style.bar(roof.pct, bar_columns)};
}

}  // namespace

std::string roofline_text(const Page& page, const KernelResult& kernel) {
  const Style& style = page.style;
  Footnotes notes;
  auto roofs = kernel.roofline.roofs;
  std::ranges::stable_sort(roofs, {}, &Roof::bound);
  Table table({{"roof", Align::left, true},
               {"all calls"},
               {"FLOP/byte"},
               {"achieved"},
               {"limit"},
               {.align = Align::left, .gap = 1},
               {"share"},
               {.gap = 1}});
  for (const Roof& roof : roofs) {
    table.add(roof_row(style, kernel, roof));
    notes.add_excess(roof.excess_cause);
  }
  for (const auto& caveat : roofline_caveats(kernel, page.result.devices[kernel.device].memory))
    notes.add(caveat);
  if (roofs.empty()) return notes.draw(style);
  return roofline_plot(style, kernel.roofline) + table.draw(style) +
         prose(roofline_reading(kernel)) + notes.draw(style);
}

}  // namespace memroof::report::text
