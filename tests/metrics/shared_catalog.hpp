#pragma once

#include "metrics/catalog.hpp"

namespace memroof::metrics::test {

// The built-in metrics, read once.
inline const Catalog& catalog() {
  static const Catalog built_in = Catalog::built_in();
  return built_in;
}

}  // namespace memroof::metrics::test
