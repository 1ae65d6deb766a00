#include "report/diff/outline.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/diff/draft.hpp"
#include "report/numbers.hpp"
#include "report/terminal/layout.hpp"
#include "support/units.hpp"

namespace memroof::report::diff {

Section& Draft::start(std::string title, std::string remark) {
  return sections.emplace_back(Section{std::move(title), std::move(remark)});
}

void Draft::footnote(const std::string& text) {
  auto& notes = sections.back().footnotes;
  if (std::ranges::count(notes, text) == 0) notes.push_back(text);
}

std::size_t Draft::shown(std::size_t count, std::size_t usual, std::string_view what) {
  if (rows_shown(count, usual, all_rows) == count) return count;
  footnote(fmt::format("... and {} more {}; --all lists them.",
                       support::format_count(count - usual), what));
  return usual;
}

Cell change_cell(const Change& change, Verdict better) {
  if (!change.verdict) return {"-"};
  const auto pct = change.change_pct();
  const std::string text = pct ? signed_pct(*pct) : (*change.after > 0 ? "new" : "0%");
  if (!change.differs()) return {text, Tone::faint};
  return {text, change.verdict == better ? Tone::good : Tone::poor};
}

Cell noise_cell(const Change& change, bool assumed) {
  const auto pct = change.noise_pct();
  if (!pct) return {"-"};
  return {(*pct > 999 ? ">999%" : format_pct(pct)) + (assumed ? "?" : ""), Tone::faint};
}

std::vector<Section> outline_of(const Comparison& comparison, bool all_rows) {
  Draft draft{comparison, Names(comparison), all_rows};
  add_headline(draft);
  for (const auto& gate : comparison.gates) add_gate(draft, gate);
  add_warnings(draft);
  add_code(draft);
  add_kernels(draft);
  add_unmatched(draft);
  add_steps(draft);
  add_transfers(draft);
  Section& notes = draft.start("Notes");
  for (const auto& note : comparison.notes) notes.statements.push_back({"", note.text});
  std::erase_if(draft.sections, [](const Section& section) {
    return section.rows.empty() && section.statements.empty();
  });
  return std::move(draft.sections);
}

}  // namespace memroof::report::diff
