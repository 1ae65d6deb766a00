#pragma once

// Measuring and placing text. Pass text from a file through support::printable first.

#include <cstddef>
#include <string>
#include <string_view>

#include "report/terminal/style.hpp"

namespace memroof::report {

// Characters, not counting colour codes.
std::size_t display_width(std::string_view text);

std::string align_left(std::string_view text, std::size_t columns);
std::string align_right(std::string_view text, std::size_t columns);

// Uncoloured text with its middle replaced by "..", if it is wider than `columns`.
std::string cut_to(std::string_view text, std::size_t columns);

// Whole lines within report_columns. The first starts with `lead`; the others align under its end.
std::string paragraph(std::string_view text, std::string_view lead = "");

// A blank line, then the title, with an optional remark after it.
std::string heading(const Style& style, std::string_view title, std::string_view remark = "");

// How many of `rows` to show where a list is normally cut at `usual`. A notice of one hidden row
// would take that row's place.
inline std::size_t rows_shown(std::size_t rows, std::size_t usual, bool all_rows) {
  return all_rows || rows <= usual + 1 ? rows : usual;
}

}  // namespace memroof::report
