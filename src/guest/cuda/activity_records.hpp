#pragma once

#include "cupti/api.hpp"
#include "spool/writer.hpp"

namespace memroof::guest {

// Adds CUPTI's record to the spool. Returns false for device work that has no times.
bool copy_activity(const CUpti_Activity& activity, spool::Buffer& out);

}  // namespace memroof::guest
