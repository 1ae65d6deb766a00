#include "report/text/speed_of_light_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "report/terminal/table.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace memroof::report {
namespace {

std::string sol_figure(std::optional<double> value) {
  if (!value) return "-";
  constexpr double largest_grouped = 1e15;
  if (*value >= 1000 && *value < largest_grouped)
    return support::format_count(std::llround(*value));
  return fmt::format("{:.{}g}", *value, std::abs(*value) < 1 ? 2 : 3 + (*value >= 999 ? 1 : 0));
}

// Numbers each distinct remark once.
class SolFootnotes {
 public:
  std::string marks_for(const analysis::SpeedOfLightRow& row) {
    std::vector<std::string> marks;
    const auto mark = [&](const std::string& text, std::string_view lead = "") {
      if (text.empty()) return;
      const std::string note = std::string(lead) + text + (text.ends_with('.') ? "" : ".");
      auto found = std::ranges::find(notes_, note);
      if (found == notes_.end()) found = notes_.insert(found, note);
      marks.push_back(std::to_string(found - notes_.begin() + 1));
    };
    mark(row.over_peak_cause, "Above the peak: ");
    mark(row.unknown, row.chip_cannot_count ? "This chip cannot count it: " : "Unknown: ");
    if (row.value) mark(row.correction, "Corrected: ");
    // A bound on nothing is not worth a line.
    if (row.value.value_or(0) != 0) {
      for (const std::string& caveat : row.caveats) mark(caveat);
    }
    return marks.empty() ? "" : fmt::format("[{}]", fmt::join(marks, ","));
  }

  [[nodiscard]] std::string text() const {
    std::string all;
    for (std::size_t i = 0; i < notes_.size(); ++i) {
      all += paragraph(support::printable(notes_[i]), fmt::format("  [{}] ", i + 1));
    }
    return all;
  }

 private:
  std::vector<std::string> notes_;
};

bool not_collected(const analysis::SpeedOfLightRow& row) { return !row.missing_counters.empty(); }

// Rows whose counters are missing would crowd out the rest, so they share a paragraph, unless few.
std::string uncollected_rows(const std::vector<analysis::SpeedOfLightRow>& rows) {
  std::vector<std::string> labels;
  for (const auto& row : rows) {
    if (not_collected(row)) labels.push_back(support::printable(row.label));
  }
  const auto& first = *std::ranges::find_if(rows, not_collected);
  return paragraph(fmt::format("Not collected: {}. For the first, {}; --format json has the "
                               "counters and the command for each.",
                               fmt::join(labels, ", "), support::printable(first.unknown)),
                   "  ");
}

}  // namespace

std::string speed_of_light_text(const std::vector<analysis::SpeedOfLightRow>& rows,
                                const Style& style) {
  if (rows.empty()) return "";
  constexpr std::size_t bar_columns = 10;
  constexpr std::ptrdiff_t most_uncollected_rows = 4;
  const bool fold = std::ranges::count_if(rows, not_collected) > most_uncollected_rows;
  Table table({{"", Align::left, true},
               {"value"},
               {"", Align::left, false, 1},
               {"peak"},
               {"", Align::left, false, 0},
               {"share"},
               {"", Align::left, false, 1},
               {"", Align::left, false, 1}});
  SolFootnotes footnotes;
  bool any_top_clock = false;
  for (const auto& row : rows) {
    if (fold && not_collected(row)) continue;
    any_top_clock |= row.peak_assumes_top_clock;
    table.add({support::printable(row.label), sol_figure(row.value),
               cut_to(support::printable(row.unit), 16), row.peak ? sol_figure(row.peak) : "",
               row.peak_assumes_top_clock ? "*" : "",
               row.pct_of_peak ? format_pct(row.pct_of_peak) : "",
               row.pct_of_peak ? style.bar(*row.pct_of_peak, bar_columns) : "",
               style.paint(footnotes.marks_for(row), Tone::faint)});
  }
  std::string text = table.draw(style);
  if (any_top_clock) text += "  * Assumes the top clock, which a loaded chip may not hold.\n";
  return text + footnotes.text() + (fold ? uncollected_rows(rows) : "");
}

}  // namespace memroof::report
