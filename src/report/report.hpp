#pragma once

// This folder formats what an analysis returned, as text, JSON, CSV, Markdown, HTML or an export.
// It computes no figure of its own.

#include <ostream>

#include "analysis/result.hpp"
#include "report/terminal/style.hpp"

namespace memroof::report {

struct TextOptions {
  Style style;
  bool all_rows = false;  // long lists are not cut
  bool detail = false;    // every listed kernel gets its detail, not only the first
};

void write_text(std::ostream& out, const analysis::Result& result, const TextOptions& options = {});
void write_json(std::ostream& out, const analysis::Result& result);

}  // namespace memroof::report
