#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/kernel_result.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::measure {

// What ran beside each launch in its own process. Collectives do not count, as they mostly wait.
class Crowding {
 public:
  // Keeps a reference to the profile.
  explicit Crowding(const profile::Profile& profile);

  // For launches of one kernel on one device.
  [[nodiscard]] Company company_of(std::span<const profile::Id> launches) const;

 private:
  static constexpr std::uint16_t whole = UINT16_MAX;

  // Parts of a launch's time.
  struct Shares {
    std::uint16_t alone = whole;
    std::uint16_t crowded = 0;
    std::uint16_t unshared = whole;  // its time, divided among the running launches of its kernel
  };

  void add_process(std::span<const profile::Id> in_time_order);

  const profile::Profile* profile_;
  std::vector<Shares> shares_;                 // by launch, or empty if none overlaps another
  std::vector<std::vector<Interval>> paging_;  // by device
};

}  // namespace memroof::analysis::measure
