#pragma once

// Words that `explain` and the reference page share.

#include <string>
#include <vector>

#include "metrics/chip.hpp"

namespace memroof::metrics::reference {

// What must follow a formula, as " (upper bound; X may be absent)". Often empty.
std::string qualifiers(const Formula& formula);

// A metric's own remarks, each a sentence or more.
std::vector<std::string> remarks(const Metric& metric);

}  // namespace memroof::metrics::reference
