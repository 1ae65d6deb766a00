#include <fmt/format.h>

#include <cmath>

#include "report/text/cells.hpp"
#include "report/text/page.hpp"
#include "support/units.hpp"

namespace memroof::report::text {

std::string ranks_section(const Page& page) {
  const auto& imbalance = page.result.imbalance;
  if (!imbalance) return {};
  Table table({{"a rank's", Align::left},
               {"least"},
               {"rank"},
               {"mean"},
               {"most"},
               {"rank"},
               {"over the mean"}});
  const auto add = [&](const char* label, const auto& spread, auto cell) {
    if (!spread) return;
    table.add({label, cell(spread->least), std::to_string(spread->least_rank), cell(spread->mean),
               cell(spread->most), std::to_string(spread->most_rank),
               spread->excess_pct ? fmt::format("{:.0f}%", *spread->excess_pct) : "-"});
  };
  add("time on the device", imbalance->busy_ns, time_cell);
  add("bytes moved", imbalance->hbm_bytes, bytes_cell);
  add("launches", imbalance->launches,
      [](double count) { return support::format_count(std::llround(count)); });
  Footnotes notes;
  notes.add(
      "A kernel that waits for other ranks, as NCCL's do, counts as time on the device. "
      "--kernel REGEX compares chosen kernels.");
  return heading(page.style, "Imbalance", fmt::format("across {} ranks", imbalance->ranks)) +
         table.draw(page.style) + notes.draw(page.style);
}

}  // namespace memroof::report::text
