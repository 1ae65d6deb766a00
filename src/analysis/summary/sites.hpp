#pragma once

#include <map>
#include <string>
#include <vector>

#include "analysis/summary/summaries.hpp"

namespace memroof::analysis::summary {

// Each site's time in some work.
std::map<profile::Id, double> time_by_site(const Context& context, scope::WorkView work);

// Calls `visit` with each group and its work on one device. Only a module's path has more than one
// name, and that of the work with no such site is one empty name.
void for_each_group(const Context& context, const scope::Selection& chosen, Grouping by,
                    const std::function<void(const std::vector<std::string>& path,
                                             profile::Id device, scope::WorkView)>& visit);

}  // namespace memroof::analysis::summary
