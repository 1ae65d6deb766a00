#pragma once

#include <vector>

#include "analysis/options.hpp"
#include "analysis/scope/issued_work.hpp"
#include "analysis/scope/work_set.hpp"
#include "profile/profile.hpp"

namespace memroof::analysis::scope {

// One bit for each row. Summaries list the rows that they need in turn, so that only one list as
// long as the profile exists at a time.
struct Selection {
  std::vector<bool> launches;
  std::vector<bool> transfers;
  // How many stretches between cudaProfilerStart and cudaProfilerStop it was narrowed to.
  std::size_t profiled_stretches = 0;
  // It called cudaProfilerStart, whether or not that left work out.
  bool started_by_program = false;

  [[nodiscard]] bool holds(WorkRef work) const {
    return (work.transfer ? transfers : launches)[work.row];
  }
  [[nodiscard]] bool empty() const;
  [[nodiscard]] WorkSet in_time_order(const profile::Profile& profile) const;
};

// The work that passes the filter, within the stretches that the program asked to have profiled.
// If that is none, the UserError names the condition that failed and what the profile does hold.
Selection select(const profile::Profile& profile, const IssuedWork& issued, const Filter& filter);

}  // namespace memroof::analysis::scope
