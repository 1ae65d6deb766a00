#pragma once

// The work of a report's main loop, or else all of it, as trees of the code that issued it:
//
//   LlamaRMSNorm                 1.92 ms
//     modeling_llama.py:65        710 us
//       aten::pow                 402 us
//         elementwise_kernel      402 us

#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"

namespace memroof::analysis::sites {

// It includes the nodes below it. A device's root has depth 0, and no name.
struct CodeNode {
  std::string name;  // empty for a kernel
  std::size_t depth = 0;
  profile::Id device = 0;
  std::optional<profile::Id> kernel;  // in Result::kernels
  std::optional<StackFrame> frame;    // if it is a line
  std::uint64_t calls = 0;
  Known<double> time_ns;
  Known<Traffic> hbm;
  Known<double> waste_bytes;  // that the report's findings say need not have moved
};

// Each node follows the one that holds it, and the longest of those beside it come first.
struct CodeTrees {
  std::vector<CodeNode> by_part;
  std::vector<CodeNode> by_module;  // empty if no site has a module
  std::vector<CodeNode> by_call;
};

// `result` is a report of that analysis. The trees are empty if it has no sites.
CodeTrees code_trees(const Analysis& analysis, const Result& result);

}  // namespace memroof::analysis::sites
