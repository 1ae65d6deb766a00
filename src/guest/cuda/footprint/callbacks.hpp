#pragma once

// This folder is footprint mode. It has Compute Sanitizer patch the kernels that are measured, so
// that they mark each sector that they touch.

#include "guest/runtime/session.hpp"

namespace memroof::guest::footprint {

// Call it as CUDA starts, in place of starting CUPTI.
void start(Session& session);

}  // namespace memroof::guest::footprint
