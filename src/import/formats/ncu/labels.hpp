#pragma once

#include <string>
#include <string_view>

namespace memroof::import::ncu {

// The metric that a row or column stands for. The details page gives most by a display label, and
// one label can mean two metrics, which the unit tells apart. Empty if memroof has no use for it.
std::string metric_name(std::string_view label, std::string_view unit);

}  // namespace memroof::import::ncu
