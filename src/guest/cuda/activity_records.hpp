#pragma once

#include "cupti/api.hpp"
#include "spool/writer.hpp"

namespace memroof::guest {

// Only kernels, copies and fills count as untimed.
enum class Fate : std::uint8_t { handled, untimed, late };

struct Window {
  std::int64_t start_ns;
  std::int64_t end_ns;
};

// Adds CUPTI's record to the spool, unless it ends after the window, or is of paging before it.
Fate copy_activity(const CUpti_Activity& activity, Window window, spool::Buffer& out);

}  // namespace memroof::guest
