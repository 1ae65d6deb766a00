#pragma once

// `memroof watch` chooses a source of readings for each GPU.

#include <string>
#include <vector>

#include "monitor/probe.hpp"

namespace memroof::cli {

// Starts the best source of figures that `counters` ("auto", "gpm" or "pm") allows on each chosen
// GPU, or on all if none is chosen. NVIDIA's come first. Throws UserError if there is no such GPU.
std::vector<monitor::Probe> start_probes(const std::vector<std::size_t>& chosen,
                                         const std::string& counters);

}  // namespace memroof::cli
