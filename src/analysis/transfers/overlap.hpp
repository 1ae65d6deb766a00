#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"
#include "vocabulary/interval.hpp"

namespace memroof::analysis::transfers {

// When any of a device's kernels ran, selected or not, as far as its transfers are concerned.
class KernelCover {
 public:
  // `launches` are all of the device's, and `transfers` the rows that will be asked about.
  KernelCover(const profile::Profile& profile, std::span<const profile::Id> launches,
              std::span<const profile::Id> transfers);

  // Why overlap cannot be told, or empty.
  [[nodiscard]] std::string_view fault() const { return fault_; }
  // How much of a stretch within those transfers had a kernel running.
  [[nodiscard]] double covered_ns(Interval stretch) const;
  // Whether a kernel had started before the stretch, and another was still to start.
  [[nodiscard]] bool lies_among_kernels(Interval stretch) const {
    return first_start_ns_ <= stretch.start_ns && stretch.end_ns <= last_start_ns_;
  }

 private:
  [[nodiscard]] std::int64_t covered_until(std::int64_t time_ns) const;

  std::string_view fault_;
  std::vector<Interval> running_;
  std::vector<std::int64_t> covered_before_ns_;  // for each of those
  std::int64_t first_start_ns_ = INT64_MAX;
  std::int64_t last_start_ns_ = INT64_MIN;
};

}  // namespace memroof::analysis::transfers
