#pragma once

#include <string>

#include "metrics/catalog.hpp"

namespace memroof::metrics::reference {

// docs/reference/metrics.md: the shared metrics, then what each chip adds or changes.
std::string markdown_page(const Catalog& catalog);

}  // namespace memroof::metrics::reference
