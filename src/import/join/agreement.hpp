#pragma once

// Whether two passes can be of one program, by what both measured of the launches that they share.

#include <optional>
#include <string>

#include "import/join/pairing.hpp"

namespace memroof::import {

// Each gives a clause that says how they differ, if they do.
std::optional<std::string> counts_disagree(const profile::Profile& base,
                                           const profile::Profile& other, const Pairing& pairing);
std::optional<std::string> times_disagree(const profile::Profile& base,
                                          const profile::Profile& other, const Pairing& pairing);

}  // namespace memroof::import
