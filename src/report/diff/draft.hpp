#pragma once

// What the parts of an outline are written with.

#include <string>
#include <string_view>
#include <vector>

#include "report/diff/outline.hpp"

namespace memroof::report::diff {

inline constexpr std::size_t usual_kernels = 12;
inline constexpr std::size_t usual_others = 8;

struct Draft {
  const Comparison& comparison;
  Names names;
  bool all_rows = false;
  std::vector<Section> sections;

  // A section that gets no rows or statements is left out.
  Section& start(std::string title, std::string remark = "");
  void footnote(const std::string& text);  // under the latest section, once
  // How many of a list to show. A footnote says so if that is not all.
  std::size_t shown(std::size_t count, std::size_t usual, std::string_view what);
};

Cell change_cell(const Change& change, Verdict better = Verdict::lower);
Cell noise_cell(const Change& change, bool assumed = false);

void add_headline(Draft& draft);
void add_gate(Draft& draft, const Gate& gate);
void add_warnings(Draft& draft);
void add_code(Draft& draft);
void add_kernels(Draft& draft);
void add_unmatched(Draft& draft);
void add_steps(Draft& draft);
void add_transfers(Draft& draft);

}  // namespace memroof::report::diff
