#pragma once

// The ways from a program's outermost code down to its kernels, and the work at their ends.

#include <string>
#include <string_view>
#include <vector>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::sites {

// One step of such a way.
struct Branch {
  std::string name;
  const StackFrame* frame = nullptr;  // of the site, if it is a line
};

// Each is outermost first, and ends in the operator.
std::vector<Branch> branches_by_call(const SiteFacts& site);
std::vector<Branch> branches_by_part(const SiteFacts& site);
std::vector<Branch> branches_by_module(const SiteFacts& site);

// One kernel's launches, or one kind of transfer, from one site on one device.
struct Leaf {
  profile::Id site = 0;
  profile::Id device = 0;
  std::string_view name;  // the kernel's, or the kind of transfer
  scope::WorkSet work;
};

// Of the work that a report's ranking describes: that of the main loop, if there is one.
std::vector<Leaf> leaves_of(const summary::Context& context);

}  // namespace memroof::analysis::sites
