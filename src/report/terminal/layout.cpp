#include "report/terminal/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace memroof::report {
namespace {

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// The byte at which character number `position` starts.
std::size_t offset_of_character(std::string_view text, std::size_t position) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!continues_a_character(text[i]) && position-- == 0) return i;
  }
  return text.size();
}

std::string padding(std::string_view text, std::size_t columns) {
  return std::string(columns - std::min(columns, display_width(text)), ' ');
}

}  // namespace

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  bool in_colour_code = false;
  for (const char byte : text) {
    if (byte == '\x1b' || in_colour_code) {
      in_colour_code = byte != 'm';
    } else if (!continues_a_character(byte)) {
      ++width;
    }
  }
  return width;
}

std::string align_left(std::string_view text, std::size_t columns) {
  return std::string(text) + padding(text, columns);
}

std::string align_right(std::string_view text, std::size_t columns) {
  return padding(text, columns).append(text);
}

std::string cut_to(std::string_view text, std::size_t columns) {
  const std::size_t width = display_width(text);
  if (width <= columns) return std::string(text);
  if (columns < 4) return std::string(text.substr(0, offset_of_character(text, columns)));
  const std::size_t tail = (columns - 2) / 2;
  return fmt::format("{}..{}", text.substr(0, offset_of_character(text, columns - 2 - tail)),
                     text.substr(offset_of_character(text, width - tail)));
}

std::string paragraph(std::string_view text, std::string_view lead) {
  const std::size_t indent = std::min(display_width(lead), report_columns / 2);
  const std::size_t room = report_columns - indent;
  std::string result;
  for (const auto& line : support::wrapped(text, room)) {
    for (std::string_view rest = line; !rest.empty();) {  // a word may be longer than a line
      const std::size_t end = offset_of_character(rest, room);
      result += result.empty() ? std::string(lead) : std::string(indent, ' ');
      result.append(rest.substr(0, end)).append("\n");
      rest.remove_prefix(end);
    }
  }
  return result;
}

std::string heading(const Style& style, std::string_view title, std::string_view remark) {
  const std::string lead = style.paint(cut_to(title, report_columns), Tone::strong);
  if (remark.empty()) return "\n" + lead + "\n";
  if (display_width(lead) + 2 + display_width(remark) <= report_columns) {
    return fmt::format("\n{}  {}\n", lead, style.paint(remark, Tone::faint));
  }
  return "\n" + lead + "\n" + paragraph(remark, "  ");
}

}  // namespace memroof::report
