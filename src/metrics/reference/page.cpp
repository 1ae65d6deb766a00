#include "metrics/reference/page.hpp"

#include <fmt/ranges.h>

#include <array>

#include "metrics/reference/wording.hpp"

namespace memroof::metrics::reference {
namespace {

constexpr std::string_view page_opening = R"(# Metrics

`scripts/generate` writes this page from `data/metrics`.
`memroof explain METRIC --device NAME` gives one metric in full, down to its counters.

The first table says what the shared metrics mean. Each later one lists only what a chip adds to or
changes in the one that it builds on. Of several formulas, the first that gives a number is used.
[Metric files](metric-files.md) covers the notation, evaluation and your own metrics.
)";

std::string formulas_cell(const std::vector<Formula>& formulas) {
  std::vector<std::string> each;
  each.reserve(formulas.size());
  for (const Formula& formula : formulas) {
    each.push_back("`" + formula.text + "`" + qualifiers(formula));
  }
  return fmt::format("{}", fmt::join(each, "<br>or else "));
}

// Name, meaning, formula, peak and remarks.
std::array<std::string, 5> cells_of(const Metric& metric) {
  return {metric.label.empty() ? "" : fmt::format("{} [{}]", metric.label, metric.unit),
          metric.meaning, formulas_cell(metric.formulas), formulas_cell(metric.peaks),
          fmt::format("{}", fmt::join(remarks(metric), " "))};
}

// Empty if the chip changes nothing.
std::string changed_row(const Metric& metric, const Metric* inherited) {
  auto cells = cells_of(metric);
  const auto before = cells_of(inherited == nullptr ? Metric{} : *inherited);
  if (cells == before) return "";
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] == before[i]) {
      cells[i].clear();
    } else if (cells[i].empty()) {
      cells[i] = "none";
    }
  }
  const auto& [name, meaning, formula, peak, said] = cells;
  std::vector<std::string> words = {name.empty() ? "" : "**" + name + "**", meaning,
                                    said == "none" ? "" : said};
  std::erase(words, "");
  if (words.empty() && formula.empty() && peak.empty()) return "";
  return fmt::format("| `{}` | {} | {} | {} |\n", metric.id, fmt::join(words, " "), formula, peak);
}

std::string section_for(const Catalog& catalog, const Chip& chip) {
  const auto parent = catalog.chip(chip.extends);
  std::string text = fmt::format("\n## {}: {}\n", chip.id, chip.name);
  if (parent) text += fmt::format("\nBuilds on {}.", parent->id);
  if (!chip.archs.empty()) text += fmt::format(" Applies to {}.", fmt::join(chip.archs, ", "));
  if (parent) text += "\n";
  text += "\n| Id | Meaning | Formula | Peak |\n|---|---|---|---|\n";
  for (const Metric& metric : chip.metrics) {
    text += changed_row(metric, parent ? parent->find(metric.id) : nullptr);
  }
  return text;
}

void add_family(const Catalog& catalog, const std::string& parent, std::string& text) {
  for (const std::string& id : catalog.chip_ids()) {
    const auto chip = catalog.chip(id);
    if (chip->extends != parent) continue;
    text += section_for(catalog, *chip);
    add_family(catalog, id, text);
  }
}

}  // namespace

std::string markdown_page(const Catalog& catalog) {
  std::string text(page_opening);
  add_family(catalog, "", text);
  return text;
}

}  // namespace memroof::metrics::reference
