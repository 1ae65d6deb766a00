#pragma once

// One spelling for each kernel and counter, whichever of AMD's tools wrote it.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "profile/profile.hpp"

namespace memroof::import::amd {

// Drops the kernel descriptor's suffix (".kd", " [clone .kd]", " (.kd)") and demangles.
profile::Kernel unified_kernel(std::string_view recorded);

struct CounterName {
  std::string name;                    // TCC_HIT, for TCC_HIT_sum
  std::optional<std::size_t> channel;  // 3, for TCC_HIT[3]

  // A sum of channels is "TCC_HIT[]" until settle_counters knows whether any pass has the total.
  [[nodiscard]] std::string column_name() const { return channel ? name + "[]" : name; }
  [[nodiscard]] bool is_l2_channel() const {
    return channel && (name.starts_with("TCC_") || name.starts_with("GL2C_"));
  }
};

CounterName unified_counter(std::string_view recorded);

}  // namespace memroof::import::amd
