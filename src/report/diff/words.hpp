#pragma once

// A comparison in words, the same in every format.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/diff/comparison.hpp"

namespace memroof::report::diff {

using analysis::diff::Change;
using analysis::diff::Comparison;
using analysis::diff::Gate;
using analysis::diff::Kind;
using analysis::diff::Row;
using analysis::diff::Unit;
using analysis::diff::Verdict;

// Short and printable names, which stay distinct across both runs.
class Names {
 public:
  explicit Names(const Comparison& comparison);

  [[nodiscard]] std::string of(Kind kind, const std::string& name) const;
  [[nodiscard]] std::string of(const Row& row) const;

 private:
  std::map<std::string_view, std::string> kernels_;
};

// Something said of one kernel, step or transfer, or with no subject, of the run.
struct Statement {
  std::string subject;
  std::string text;

  [[nodiscard]] std::string joined() const {
    return subject.empty() ? text : subject + ": " + text;
  }
};

std::string signed_pct(double pct);                    // "+4.2%", "-31%"
const Row& leading_row(const Comparison& comparison);  // that the summary is about
std::string memory_of(const Comparison& comparison);   // "HBM" or "DRAM"
std::string summary_of(const Comparison& comparison);
std::string verdict_of(const Row& row);  // "faster: fewer bytes"

// Sentences on where a change in time came from. Empty if nothing changed.
std::string explanation_of(const Row& row);

std::string gate_option(const Gate& gate);  // "--fail-if-slower 5"
std::string gate_outcome(const Gate& gate);
std::vector<Statement> gate_details(const Comparison& comparison, const Names& names,
                                    const Gate& gate);

}  // namespace memroof::report::diff
