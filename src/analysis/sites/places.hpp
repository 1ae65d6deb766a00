#pragma once

// Sites in the terms of the program's author.

#include <string>
#include <vector>

#include "analysis/site_result.hpp"

namespace memroof::analysis::sites {

Place place_of(const SiteFacts& site);

// The model and the modules below it, with repeated layers folded: "Llama", "layers.*", "mlp".
std::vector<std::string> folded_modules(const SiteFacts& site);

// What a grouping other than `module` calls the site's group. Empty if that is unknown.
std::string group_name(const SiteFacts& site, Grouping by);

// Code that issues work only on behalf of its caller.
bool is_framework(const StackFrame& frame);

// "cache_utils.py:121"
std::string line_of(const StackFrame& frame);

}  // namespace memroof::analysis::sites
