#pragma once

// The counters that `record` asks the hardware for.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/catalog.hpp"

namespace memroof::metrics {

enum class Goal : std::uint8_t {
  hbm,     // bytes to and from memory
  bounds,  // those, and what else fits beside them to tell what limits a kernel
  levels,  // those, and bytes at every level
  exact,   // those, FLOPs by type, and the evidence for findings
};

struct Plan {
  // The vendor's names. On AMD each list fits the chip's slots and takes one run of the program.
  // On NVIDIA there is one list, most needed first: CUPTI splits it into passes itself, and the
  // lists for the other goals fit the one pass that sampling allows.
  std::vector<std::vector<std::string>> passes;
};

// The fewest passes that the slots allow. FETCH_SIZE and WRITE_SIZE take several slots, and get a
// pass each.
Plan plan_counters(const Chip& chip, std::span<const std::string> counters);

// No passes if the chip has no plan for that goal.
Plan plan_counters(const Chip& chip, Goal goal);

// `arch` is "sm_90", "gfx942", ... Throws UserError if the chip has no plan for that goal.
Plan plan_counters(const Catalog& catalog, std::string_view vendor, std::string_view arch,
                   Goal goal);

}  // namespace memroof::metrics
