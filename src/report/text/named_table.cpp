#include "report/text/named_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "report/short_names.hpp"
#include "report/terminal/layout.hpp"
#include "support/text.hpp"

namespace memroof::report::text {
namespace {

std::optional<std::vector<std::string>> names_within(const std::vector<std::string>& names,
                                                     std::size_t room, bool whole_names) {
  constexpr std::size_t least_room = 18;
  if (std::ranges::all_of(names, [&](const auto& name) { return display_width(name) <= room; }))
    return names;
  if (whole_names || room < least_room) return std::nullopt;
  // A name may stand in several rows, and need not be told from itself.
  std::vector<std::string> distinct;
  for (const std::string& name : names) {
    if (std::ranges::count(distinct, name) == 0) distinct.push_back(name);
  }
  const auto cut = abbreviated(distinct, room);
  if (!cut) return std::nullopt;
  std::vector<std::string> fitted;
  fitted.reserve(names.size());
  for (const std::string& name : names)
    fitted.push_back((*cut)[std::ranges::find(distinct, name) - distinct.begin()]);
  return fitted;
}

}  // namespace

NamedTable draw_named(Table table, const std::vector<std::string>& names, bool whole_names,
                      const Style& style) {
  const auto fitted = names_within(names, table.flexible_room(), whole_names);
  for (std::size_t row = 0; row < names.size(); ++row) {
    table.set(row, 0, fitted ? (*fitted)[row] : " ");
  }
  const std::string drawn = table.draw(style);
  if (fitted) return {drawn, *fitted != names};

  const auto lines = support::split(drawn, '\n');
  std::string text = std::string(lines.front()) + "\n";
  for (std::size_t row = 0; row < names.size(); ++row) {
    // With its place, a name may be longer than a line.
    for (const auto& part : support::wrapped(names[row], report_columns - 2))
      text += fmt::format("  {}\n", style.paint(part, Tone::accent));
    text += fmt::format("{}\n", lines[row + 1]);
  }
  return {text};
}

}  // namespace memroof::report::text
