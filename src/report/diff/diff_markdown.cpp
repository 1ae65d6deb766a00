#include <fmt/format.h>

#include <algorithm>

#include "report/diff/diff_report.hpp"
#include "report/diff/outline.hpp"
#include "report/markdown.hpp"

namespace memroof::report::diff {
namespace {

std::string markdown_cell(const Column& column, const Cell& cell) {
  if (column.flexible) return markdown::code_in_table(cell.text);
  const bool stands_out = cell.tone == Tone::good || cell.tone == Tone::poor;
  return stands_out ? "**" + cell.text + "**" : cell.text;
}

std::string markdown_table(const Section& section) {
  if (section.rows.empty()) return {};
  std::vector<std::size_t> used;
  for (std::size_t i = 0; i < section.columns.size(); ++i) {
    const auto filled = [&](const auto& row) { return i < row.size() && !row[i].text.empty(); };
    if (std::ranges::any_of(section.rows, filled)) used.push_back(i);
  }
  const auto line = [&](auto text_at) {
    std::string text = "|";
    for (const auto i : used) text += fmt::format(" {} |", text_at(section.columns[i], i));
    return text + "\n";
  };
  std::string text = "\n" + line([](const Column& column, std::size_t) { return column.title; }) +
                     line([](const Column& column, std::size_t) {
                       return column.align == Align::left ? ":--" : "--:";
                     });
  for (const auto& row : section.rows) {
    text += line([&](const Column& column, std::size_t i) {
      return i < row.size() ? markdown_cell(column, row[i]) : "";
    });
  }
  return text;
}

}  // namespace
}  // namespace memroof::report::diff

namespace memroof::report {

void write_diff_markdown(std::ostream& out, const analysis::diff::Comparison& comparison,
                         bool all_rows) {
  const auto sections = diff::outline_of(comparison, all_rows);
  for (const auto& section : sections) {
    out << (&section == &sections.front() ? "### " : "\n#### ") << markdown::prose(section.title)
        << (section.remark.empty() ? "" : " (" + section.remark + ")") << '\n'
        << diff::markdown_table(section) << (section.statements.empty() ? "" : "\n");
    for (const auto& [subject, text] : section.statements) {
      out << "- " << (subject.empty() ? "" : markdown::code(subject) + ": ")
          << markdown::prose(text) << '\n';
    }
    for (const auto& note : section.footnotes) {
      out << "\n<sub>" << markdown::prose(note) << "</sub>\n";
    }
  }
}

}  // namespace memroof::report
